// A host for the App: the real AppBridge around a sandboxed frame. It reaches Flash through the test's server.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

const frame = document.querySelector("iframe");
const call = async (params) => (await fetch("/call", { method: "POST", body: JSON.stringify(params) })).json();
const bridge = new AppBridge(null, { name: "test", version: "1" }, { serverTools: {} });
window.bridge = bridge;
bridge.oncalltool = call;
bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
bridge.oninitialized = async () => bridge.sendToolResult(await call(JSON.parse(new URLSearchParams(location.search).get("call"))));
addEventListener("message", ({ data }) => data.seen && (window.seen = data.seen));
await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
frame.src = "/app";
