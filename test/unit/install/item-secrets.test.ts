import { expect, test } from "vitest";
import { withSecretsWithheld } from "../../../core/install/trust/item-secrets.js";

test("only the value of a secret is withheld from what an item runs", async () => {
  const items = [{ runs: [] }, { runs: ["API_KEY=q7Lw2Zr9 tracker --token Tk4Vb8Nm --port 8080", "on Stop: true"] }];
  expect(await withSecretsWithheld(items)).toEqual([
    { runs: [] },
    { runs: ["API_KEY=[withheld] tracker --token [withheld] --port 8080", "on Stop: true"] },
  ]);
});
