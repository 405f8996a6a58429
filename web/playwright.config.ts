import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  forbidOnly: true,
  use: {
    viewport: { width: 1280, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    },
  },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "benchmarks", testDir: "benchmarks", timeout: 600_000 },
  ],
});
