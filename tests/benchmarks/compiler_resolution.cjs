"use strict";
// `node compiler_resolution.cjs ROOT`: how the TypeScript compiler resolves each import and call under ROOT, as JSON.

const { relative } = require("node:path");
const ts = require("./packages/node_modules/typescript");

const root = process.argv[2];
const config = ts.getParsedCommandLineOfConfigFile(`${root}/tsconfig.json`, {}, ts.sys);
const program = ts.createProgram(config.fileNames, config.options);
const checker = program.getTypeChecker();
const own = new Set(config.fileNames);
const imports = [];
const calls = [];

const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
const endOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getEnd()).line + 1;
const isOwn = (node) => node && own.has(node.getSourceFile().fileName);
// A function is known by its file and its last line, since decorators and modifiers blur where it begins.
const placeOf = (node) => `${relative(root, node.getSourceFile().fileName)}:${endOf(node)}`;

/** An overload stands for its implementation. */
function withBody(declaration) {
  if (!isOwn(declaration)) return undefined;
  if (declaration.body) return declaration;
  const isOverload = [ts.isFunctionDeclaration, ts.isMethodDeclaration, ts.isConstructorDeclaration].some((is) =>
    is(declaration),
  );
  return isOverload
    ? declaration.symbol?.declarations.find((other) => other.body && ts.isFunctionLike(other))
    : undefined;
}

/** The function or class that a name is declared as, through imports and variables that only pass it on. */
function declaredAs(node, depth = 0) {
  while (
    ts.isParenthesizedExpression(node) ||
    ts.isAsExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isSatisfiesExpression(node)
  ) {
    node = node.expression;
  }
  if (ts.isFunctionLike(node) || ts.isClassLike(node)) return node;
  if (ts.isObjectLiteralExpression(node)) return node;
  // An object's declared type hides the methods of the literal that it is.
  const holder = ts.isPropertyAccessExpression(node) && depth < 5 && declaredAs(node.expression, depth + 1);
  const isLiteral = holder && ts.isObjectLiteralExpression(holder);
  let symbol = isLiteral
    ? checker.getTypeAtLocation(holder).getProperty(node.name.text)
    : checker.getSymbolAtLocation(node);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const declaration = symbol?.valueDeclaration;
  if (!isOwn(declaration) || depth > 5) return undefined;
  if (ts.isClassLike(declaration)) return declaration;
  return declaration.initializer ? declaredAs(declaration.initializer, depth + 1) : withBody(declaration);
}

function visit(node, file) {
  const isImport = ts.isImportDeclaration(node) || ts.isExportDeclaration(node);
  const isDynamic = ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword;
  const specifier = isImport ? node.moduleSpecifier : isDynamic && node.arguments[0];
  if (specifier && ts.isStringLiteralLike(specifier)) {
    const target = ts.resolveModuleName(
      specifier.text,
      node.getSourceFile().fileName,
      config.options,
      ts.sys,
    ).resolvedModule;
    if (own.has(target?.resolvedFileName)) imports.push([file, relative(root, target.resolvedFileName)]);
  } else if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
    const callee = node.expression;
    const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
    const resolved = withBody(checker.getResolvedSignature(node)?.declaration);
    const isIndirect = name !== callee && ["call", "apply"].includes(name.text);
    const alternatives = [declaredAs(isIndirect ? callee.expression : callee)];
    if (isIndirect)
      alternatives.push(withBody(checker.getTypeAtLocation(callee.expression).getCallSignatures()[0]?.declaration));
    calls.push({
      file,
      line: lineOf(name),
      resolved: resolved && placeOf(resolved),
      declared: alternatives.filter(Boolean).map(placeOf),
    });
  }
  ts.forEachChild(node, (child) => visit(child, file));
}

for (const name of own) visit(program.getSourceFile(name), relative(root, name));
process.stdout.write(JSON.stringify({ imports, calls }));
