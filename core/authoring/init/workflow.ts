/** The GitHub Actions workflow that checks a tree. */
import { ContextsError } from "../../base/error.js";
import { withoutCredentials } from "../../sources/specifier.js";
import { yamlText } from "../new-files.js";

export const INSTALL_VARIABLE = "CONTEXTS_INSTALL";

/** Each tree of a repo has its own. */
export function workflowPath(folder: string): string {
  return `.github/workflows/contexts${folder === "." ? "" : `-${folder.replaceAll(/[^\w-]+/g, "-")}`}.yml`;
}

/** A string in GitHub's expressions, inside which `${{` is plain text. */
const quoteExpression = (text: string): string => `'${text.replaceAll("'", "''")}'`;

function installExpression(spec: string | undefined): string {
  if (spec && withoutCredentials(spec.replace(/^git\+/, "")) !== spec.replace(/^git\+/, "")) {
    throw new ContextsError("usage", "`--install` holds credentials, which the workflow would publish", {
      hint: "leave them out, and give git access to the repo in a step of the workflow",
    });
  }
  return yamlText(`\${{ vars.${INSTALL_VARIABLE}${spec ? ` || ${quoteExpression(spec)}` : ""} }}`);
}

export function workflowFile(folder: string, spec: string | undefined): string {
  const where = folder.includes("${{") ? `\${{ ${quoteExpression(folder)} }}` : folder;
  const inFolder = folder === "." ? "" : `\n        working-directory: ${yamlText(where)}`;
  return `name: contexts

on: [push, pull_request]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      # contexts is not on the npm registry, so npm gets a git URL or the URL of a tarball.
      - name: Install contexts
        env:
          SPEC: ${installExpression(spec)}
        run: |
          if [ -z "$SPEC" ]; then
            echo "::error::Set the repository variable ${INSTALL_VARIABLE} to the git or tarball URL of contexts"
            exit 1
          fi
          mkdir "$RUNNER_TEMP/contexts"
          cd "$RUNNER_TEMP/contexts"
          echo '{}' > package.json
          npm install --no-audit --no-fund -- "$SPEC"
          echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Verify the tree
        run: contexts verify --strict --format github${inFolder}
      - name: Check CODEOWNERS
        if: hashFiles('.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS') != ''
        run: contexts codeowners --check${inFolder}
      - name: Review the pull request
        if: \${{ !cancelled() && github.event_name == 'pull_request' }}
        shell: bash
        run: contexts review --base "origin/$GITHUB_BASE_REF" | tee -a "$GITHUB_STEP_SUMMARY"${inFolder}
`;
}
