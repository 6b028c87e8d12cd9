import { defineCommand } from "../command.js";
import { complete } from "../completion/complete.js";
import { SHELL_NAMES, SHELLS } from "../completion/shells.js";
import { oneOf } from "../values.js";

export default defineCommand({
  args: `<${SHELL_NAMES.join("|")}>`,
  offers: [SHELL_NAMES],
  flags: { line: { value: "text", hidden: true, description: "What the script asks: the candidates for this line" } },
  examples: [
    "completion bash > ~/.local/share/bash-completion/completions/contexts",
    "completion zsh > ~/.zfunc/_contexts",
    "completion fish > ~/.config/fish/completions/contexts.fish",
  ],
  async run({ args: [name = ""], flags: { line }, commands }) {
    const shell = SHELLS[oneOf("completion <shell>", name, SHELL_NAMES)];
    const text = line === undefined ? shell.script : await complete(commands, shell, line);
    return { data: { text }, text: () => text };
  },
});
