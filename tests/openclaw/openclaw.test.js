// One gateway serves every suite, since it takes long to start. They run in this order.

import { describe } from "vitest";
import { conversations } from "./suites/conversations.js";
import { crashes } from "./suites/crashes.js";
import { macp, macpSettings } from "./suites/macp.js";
import { messages } from "./suites/messages.js";
import { mount } from "./suites/mount.js";
import { removal } from "./suites/removal.js";
import { restartedGateway } from "./suites/restarted-gateway.js";
import { tools } from "./suites/tools.js";
import { STARTUP, useWorld } from "./world.js";

describe("on a real OpenClaw gateway", { timeout: STARTUP }, () => {
  useWorld();
  describe("tools", tools);
  describe("messages", messages);
  describe("conversations", conversations);
  describe("a bridge that is killed", crashes);
  describe("macp", macp);
  describe("a gateway that is killed, and starts with other settings", () => {
    restartedGateway();
    macpSettings();
  });
  describe("nginx", mount);
  describe("removal", removal);
});
