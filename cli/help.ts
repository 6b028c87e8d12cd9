import { cac } from "cac";
import packageJson from "../package.json" with { type: "json" };
import { longName } from "./arguments.js";
import type { Command, CommandEntry, CommandFamily, Flag, Flags } from "./command.js";
import { GROUPS } from "./commands.js";
import { GLOBAL_FLAGS } from "./flags.js";
import { table } from "./ui/table.js";

type Heading = Pick<CommandEntry, "name" | "summary">;

function spell(key: string, { short, value }: Flag): string {
  return `${short ? `-${short}, ` : ""}--${longName(key)}${value ? ` <${value}>` : ""}`;
}

function declare(command: ReturnType<ReturnType<typeof cac>["command"]>, flags: Flags): void {
  for (const [key, flag] of Object.entries(flags)) {
    if (flag.hidden) continue;
    command.option(spell(key, flag), flag.alias ? `${flag.description} (also --${flag.alias})` : flag.description);
  }
  // cac takes `--no-open` for the negation of an `--open`, and would show it with "(default: true)".
  for (const { config } of command.options) delete config.default;
}

const exampleLine = (example: string): string => `  $ contexts ${example}`;

export const printVersion = (): void => console.log(packageJson.version);

export function printOverview(): void {
  const cli = cac("contexts");
  declare(cli.globalCommand, { ...GLOBAL_FLAGS, version: { description: "Show the version" } });
  const groups = Object.entries(GROUPS).map(([title, entries]) => ({
    title,
    body: entries
      .map(({ name, alias, summary }) => `  ${(alias ? `${name}, ${alias}` : name).padEnd(12)} ${summary}`)
      .join("\n"),
  }));
  cli.globalCommand.helpCallback = ([, ...sections]) => [
    { body: `contexts ${packageJson.version}: ${packageJson.description.replace(/^A/, "a")}` },
    ...sections.toSpliced(1, 0, ...groups),
    { body: "Run `contexts` alone for what to do next here, and `contexts <command> --help` for flags and examples." },
  ];
  cli.outputHelp();
}

export function printSubcommands({ name, summary }: Heading, { subcommands, defaultSubcommand }: CommandFamily): void {
  const cli = cac("contexts");
  declare(cli.globalCommand, GLOBAL_FLAGS);
  cli.usage(`${name} ${defaultSubcommand ? "[action]" : "<action>"}`);
  const rows = Object.entries(subcommands).map(([word, { args, summary: about }]) => [
    [word, args].filter(Boolean).join(" "),
    about + (word === defaultSubcommand ? " (the default)" : ""),
  ]);
  const examples = Object.values(subcommands).flatMap((subcommand) => subcommand.examples.slice(0, 1));
  cli.globalCommand.helpCallback = ([, ...sections]) => [
    { body: summary },
    ...sections.toSpliced(1, 0, { title: "Actions", body: table(rows, "  ").join("\n") }),
    { title: "Examples", body: examples.map(exampleLine).join("\n") },
    { body: `Run \`contexts ${name} <action> --help\` for an action's flags and examples.` },
  ];
  cli.outputHelp();
}

export function printHelp({ name, summary }: Heading, { args, flags, examples }: Command): void {
  const cli = cac("contexts");
  const command = cli.command(args ? `${name} ${args}` : name, summary);
  declare(command, flags);
  declare(cli.globalCommand, GLOBAL_FLAGS);
  for (const example of examples) command.example(exampleLine(example));
  cli.globalCommand.helpCallback = ([, ...sections]) => [{ body: summary }, ...sections];
  command.outputHelp();
}
