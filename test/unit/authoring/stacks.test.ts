import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { scaffoldScript, testCommand } from "../../../core/authoring/init/stack-commands.js";
import { findStack, STACKS } from "../../../core/authoring/init/stacks.js";
import { sandbox } from "../../support/sandbox.js";

test.each([
  ["client", "next", ["Next.js", "nextjs", "NEXT", " next js"]],
  ["client", "nuxt", ["Vue/Nuxt", "Vue.js", "nuxt.js"]],
  ["client", "vite-react", ["Vite with React", "Vite+React", "react", "React + Vite"]],
  ["backend", "nest", ["NestJS", "nest.js"]],
  ["backend", "rails", ["Rails", "Ruby on Rails"]],
] as const)("the %s stack %s goes by %j", (side, id, names) => {
  expect(names.map((name) => findStack(side, name).id)).toEqual(names.map(() => id));
});

test.each(STACKS)("the commands of $id are valid shell", (stack) => {
  const input = `${scaffoldScript(stack)}\n${testCommand(stack)}\n`;
  expect(spawnSync("sh", ["-n"], { input }).status).toBe(0);
});

test("a scaffold keeps our links and ignore rules, and does not run twice", () => {
  const project = sandbox().sub("my shop");
  project.write({ "ours.md": "Ours", "client/AGENTS.md": { link: "../ours.md" }, "client/.gitignore": ".env\n" });
  const scaffold = [
    "mkdir client client/.git",
    "printf theirs | tee client/AGENTS.md client/package.json client/.gitignore",
  ];
  const script = scaffoldScript({ ...findStack("client", "vite"), scaffold, setUp: "touch installed" });
  const run = () => spawnSync("sh", ["-c", script], { cwd: project.root }).status;
  expect(run()).toBe(0);
  expect(run()).toBe(1);
  expect(project.state()).toMatchObject({
    "ours.md": "Ours",
    "client/.gitignore": "theirs\n.env\n",
    "client/installed": "",
  });
  expect(project.has("client/.git")).toBe(false);
});
