import { render } from "preact";
import { refresh } from "./api.js";
import { revealEverywhere } from "./hidden.js";
import { AppShell } from "./shell.js";
import { takeToken } from "./token.js";

revealEverywhere();
// People come back to the page after an edit or a command.
addEventListener("focus", refresh);
void takeToken().then(() => render(<AppShell />, document.body));
