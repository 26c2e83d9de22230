import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { goLive } from "./data/useLive";
import { queryClient } from "./data/useLiveQuery";
import { App } from "./shell/App";
import { Boundary } from "./shell/Boundary";

goLive();
const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <QueryClientProvider client={queryClient}>
      <Boundary>
        <App />
      </Boundary>
    </QueryClientProvider>,
  );
}
