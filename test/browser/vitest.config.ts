import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

export default defineConfig((env) => ({
  test: {
    ...base(env).test,
    include: ["test/browser/*.test.ts"],
    // Each file starts and closes a browser of its own.
    isolate: true,
    expect: { poll: { timeout: 15_000 } },
  },
}));
