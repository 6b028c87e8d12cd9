import { expect, test } from "vitest";
import { latestVersion, rangeFor } from "../../../core/sources/versions.js";

test.each([
  ["^1.2.0", "v2.3.4", "^2.3.4"],
  ["~1.2", "v2.3.4", "~2.3"],
  ["1.2.0", "v2.3.4", "2.3.4"],
  ["=v1.2.0", "2.3.4", "=v2.3.4"],
  ["1.x", "v2.3.4", "2.x"],
  ["^0.1", "v0.2.1", "^0.2"],
  [">=1 <2", "v2.3.4", "^2.3.4"],
  [">=1", "v2.3.4", ">=1"],
  ["^2.0.0-rc.1", "v3.0.0-rc.2", "^3.0.0-rc.2"],
  ["~2.0.0-rc.1", "v3.0.0", "~3.0.0"],
])("`%s` reaches %s as `%s`", (range, tag, widened) => expect(rangeFor(range, tag)).toBe(widened));

test.each([
  ["^1.0.0", "v2.0.0"],
  ["v2.0.0-rc.1", "v3.0.0-rc.1"],
  ["^4.0.0", undefined],
])("the latest version from `%s` is %s", (inUse, latest) => {
  expect(latestVersion(["v1.0.0", "nightly", "v3.0.0-rc.1", "v2.0.0", "v2.0.0-rc.1"], inUse)).toBe(latest);
});
