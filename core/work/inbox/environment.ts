/** What an agent of the inbox gets of the environment: only what is named here, or under `inbox.env`. */
import { join } from "node:path";
import { holdsSecretValue, isGitHubTokenName } from "../../install/trust/secrets.js";
import type { Environment } from "../../sources/git/run.js";
import type { Runner } from "../runners/choose.js";

export const WEBHOOK_SECRET = "CONTEXTS_WEBHOOK_SECRET";

const PLAIN =
  /^(?:PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TERM|TMPDIR|(?:HTTPS?|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|CONTEXTS_STORE|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|(?:LOCAL)?APPDATA|TE?MP)$/i;

const MODEL_KEYS = {
  claude: /^(?:ANTHROPIC_\w+|CLAUDE_CODE_OAUTH_TOKEN|CLAUDE_CONFIG_DIR)$/,
  codex: /^(?:OPENAI|CODEX)_\w+$/,
  gemini: /^(?:GEMINI_\w+|GOOGLE_(?:API_KEY|CLOUD_\w+|GENAI_\w+|GEMINI_BASE_URL))$/,
} as const;

export const isWithheld = (name: string): boolean =>
  isGitHubTokenName(name) || [WEBHOOK_SECRET, "SSH_AUTH_SOCK"].includes(name.toUpperCase());

/** `scratch` is a folder that holds no login. */
export function agentEnvironment(runner: Runner, more: readonly string[], scratch: string): Environment {
  const keys = runner.command === undefined ? MODEL_KEYS[runner.name] : undefined;
  const passed = Object.entries(process.env).filter(
    ([name, value = ""]) =>
      (PLAIN.test(name) || keys?.test(name) || more.includes(name)) && !holdsSecretValue(value, isWithheld),
  );
  return {
    ...Object.fromEntries(passed),
    // An empty helper clears git's list of them (gitcredentials(7)).
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "credential.helper",
    GIT_CONFIG_VALUE_0: "",
    GIT_ASKPASS: "false",
    GIT_TERMINAL_PROMPT: "0",
    GIT_SSH_COMMAND: "false",
    GH_CONFIG_DIR: join(scratch, "gh"),
  };
}
