import "@xyflow/react/dist/base.css";
import { createRoot } from "react-dom/client";
import { start } from "./session/sync";
import { App } from "./shell/App";
import { watchFocus } from "./shell/focus";
import "./style/base.css";
import "./style/brushes.css";
import "./style/nodes.css";
import "./style/params.css";
import "./style/viewport.css";

createRoot(document.body.appendChild(document.createElement("div"))).render(<App />);
watchFocus();
start();
