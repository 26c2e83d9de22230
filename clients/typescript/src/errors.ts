export class ProofReplayError extends Error {
  override name = "ProofReplayError";

  /** `slug` names the kind of error, as on the command line. */
  constructor(
    message: string,
    readonly slug: string,
  ) {
    super(message);
  }
}
