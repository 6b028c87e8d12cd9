/** Every stack of the `fullstack` template. No command here may ask a question. */
import { ContextsError } from "../../base/error.js";
import { suggest } from "../../base/suggest.js";
import { quoteAll } from "../../base/words.js";

/** Also the name of its folder. */
export type Side = "client" | "backend";

export interface Stack {
  readonly id: string;
  readonly title: string;
  readonly side: Side;
  /** What else people call it, beside its id and its title. */
  readonly aliases?: readonly string[];
  /** Run in an empty folder, in which they make the side's folder. */
  readonly scaffold: readonly string[];
  /** Run in the side's folder, once after the scaffold. */
  readonly setUp: string;
  /** Run in the side's folder of a fresh checkout. It changes no tracked file. */
  readonly test: string;
  /** The file that shows that the scaffold is there. */
  readonly marker: string;
  /** What the commands leave behind. */
  readonly ignored: readonly string[];
  /** How the name of a variable starts that the browser may see. */
  readonly publicPrefix?: string;
}

// Unlike `npm ci` this needs no lockfile, and unlike a plain `npm install` it writes none.
const npmTest = (flags = ""): string =>
  `npm install --no-save --no-audit --no-fund && npm run build --if-present && CI=true npm test --if-present${flags}`;

const NODE = {
  setUp: "npm install",
  test: npmTest(),
  marker: "package.json",
  ignored: ["node_modules/", "/dist/", "/coverage/", "*.tsbuildinfo"],
};

const VENV = "python3 -m venv .venv && .venv/bin/pip install --quiet";
const PIP_INSTALL = `${VENV} -r requirements.txt`;
const PYTHON = {
  setUp: PIP_INSTALL,
  marker: "requirements.txt",
  ignored: [".venv/", "__pycache__/", ".pytest_cache/", "*.sqlite3"],
};

export const STACKS: readonly Stack[] = [
  {
    ...NODE,
    id: "next",
    title: "Next.js",
    side: "client",
    scaffold: [
      "npx --yes create-next-app@latest client --yes --empty --app --tailwind --use-npm --skip-install --disable-git",
    ],
    ignored: [...NODE.ignored, "/.next/", "/next-env.d.ts"],
    publicPrefix: "NEXT_PUBLIC_",
  },
  {
    ...NODE,
    id: "angular",
    title: "Angular",
    side: "client",
    aliases: ["ng"],
    scaffold: ["npx --yes @angular/cli@latest new client --defaults --interactive=false --skip-git --skip-install"],
    test: npmTest(" -- --watch=false"),
    ignored: [...NODE.ignored, "/.angular/"],
  },
  {
    ...NODE,
    id: "nuxt",
    title: "Vue/Nuxt",
    side: "client",
    aliases: ["vue"],
    scaffold: [
      "npx --yes create-nuxt@latest client --template minimal --packageManager npm --no-gitInit --no-install --modules=",
    ],
    ignored: [...NODE.ignored, "/.nuxt/", "/.output/"],
    publicPrefix: "NUXT_PUBLIC_",
  },
  {
    ...NODE,
    id: "sveltekit",
    title: "SvelteKit",
    side: "client",
    aliases: ["svelte"],
    scaffold: ["npx --yes sv@latest create client --template minimal --types ts --no-add-ons --no-install"],
    ignored: [...NODE.ignored, "/.svelte-kit/", "/build/"],
    publicPrefix: "PUBLIC_",
  },
  {
    ...NODE,
    id: "vite-react",
    title: "Vite with React",
    side: "client",
    aliases: ["vite", "react", "react-vite"],
    scaffold: ["npx --yes create-vite@latest client --template react-ts --no-interactive"],
    publicPrefix: "VITE_",
  },
  {
    ...NODE,
    id: "remix",
    title: "Remix",
    side: "client",
    aliases: ["react-router"],
    // `create-remix` makes nothing any more, and names this as its successor.
    scaffold: ["npx --yes create-react-router@latest client --yes --no-git-init --no-install --no-agent-skills"],
    ignored: [...NODE.ignored, "/.react-router/", "/build/"],
    publicPrefix: "VITE_",
  },
  {
    ...NODE,
    id: "express",
    title: "Express",
    side: "backend",
    scaffold: ["npx --yes express-generator@latest --no-view backend"],
    // The generator pins an old Express, and has no test script.
    setUp: 'npm pkg set scripts.test="node --test" && npm install express@latest',
  },
  {
    ...NODE,
    id: "nest",
    title: "NestJS",
    side: "backend",
    scaffold: ["npx --yes @nestjs/cli@latest new backend --package-manager npm --strict --skip-git --skip-install"],
  },
  {
    ...NODE,
    id: "fastify",
    title: "Fastify",
    side: "backend",
    scaffold: ["npx --yes fastify-cli@latest generate backend --esm"],
  },
  {
    ...PYTHON,
    id: "fastapi",
    title: "FastAPI",
    side: "backend",
    scaffold: [
      `${VENV} fastapi uvicorn httpx pytest`,
      "mkdir -p backend/app backend/tests && .venv/bin/pip freeze > backend/requirements.txt",
      String.raw`printf 'from fastapi import FastAPI\n\napp = FastAPI()\n' > backend/app/main.py`,
      String.raw`printf 'from app.main import app\n\n\ndef test_schema():\n    assert "paths" in app.openapi()\n' > backend/tests/test_app.py`,
    ],
    test: `${PIP_INSTALL} && .venv/bin/python -m pytest`,
  },
  {
    ...PYTHON,
    id: "django",
    title: "Django",
    side: "backend",
    scaffold: [
      `${VENV} django`,
      "mkdir backend && .venv/bin/pip freeze > backend/requirements.txt",
      ".venv/bin/django-admin startproject config backend",
    ],
    test: `${PIP_INSTALL} && .venv/bin/python manage.py test --noinput`,
  },
  {
    id: "laravel",
    title: "Laravel",
    side: "backend",
    scaffold: ["composer create-project --no-interaction laravel/laravel backend"],
    setUp: "composer install --no-interaction",
    test: "composer install --no-interaction && (test -f .env || (cp .env.example .env && php artisan key:generate)) && php artisan test",
    marker: "composer.json",
    ignored: ["/vendor/", "node_modules/", "/.phpunit.result.cache"],
  },
  {
    id: "rails",
    title: "Ruby on Rails",
    side: "backend",
    scaffold: ["gem install --conservative rails", "rails new backend --api --skip-bundle"],
    setUp: "bundle install",
    test: "bundle install && bin/rails test",
    marker: "Gemfile",
    ignored: ["/.bundle/", "/vendor/bundle/", "/config/master.key"],
  },
];

export const stacksOf = (side: Side): Stack[] => STACKS.filter((stack) => stack.side === side);

/** `Next.js`, `nextjs` and `next` are one name. */
const plainName = (name: string): string =>
  name
    .toLowerCase()
    .replaceAll(/[^\p{L}\d]/gu, "")
    .replace(/js$/, "");

const namesOf = ({ id, title, aliases = [] }: Stack): string[] => [id, ...aliases, title];

export function findStack(side: Side, typed: string | undefined): Stack {
  const stacks = stacksOf(side);
  const all = `the ${side} stacks are ${quoteAll(stacks.map(({ id }) => id))}`;
  if (typed === undefined) throw new ContextsError("usage", `the template needs \`--${side} <stack>\``, { hint: all });
  const found = STACKS.find((stack) => namesOf(stack).map(plainName).includes(plainName(typed)));
  if (found?.side === side) return found;
  if (found) throw new ContextsError("usage", `${found.title} is a ${found.side} stack`, { hint: all });
  const hint = suggest(plainName(typed), stacks.flatMap(namesOf)) ?? all;
  throw new ContextsError("usage", `there is no ${side} stack \`${typed}\``, { hint });
}
