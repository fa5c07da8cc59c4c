// Runs the engine, so that the page never waits for a solve.
import { initSync, Server } from "./flexure_studio.js";

let server;

onmessage = ({ data: { module, request } }) => {
  initSync({ module });
  server ??= new Server();
  const reply = server.serve(request);
  postMessage(reply, [reply.buffer]);
};
