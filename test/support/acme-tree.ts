/** A company's tree, installed in its shop, with enough in it to look like one. */
import { sandbox } from "./sandbox.js";

const RULES = [
  "Keep amounts in minor units, as integers, with their currency beside them.",
  "Give every write an idempotency key, and keep the key for 24 hours.",
  "Retry with jitter, three times at most. Never retry a 4xx.",
  "Add a column in one release, fill it in the next, and drop the old one after that.",
  "Log the request id, and never the request body.",
  "Put new behaviour behind a flag that names its owner and its end date.",
  "A change to a public schema needs a changelog entry and a contract test.",
  "Time out every outbound call. The default is two seconds.",
  "Write the failing test first, beside the code that it covers.",
  "Store times in UTC, and convert them only for display.",
  "Publish events through the outbox, in the transaction that made them.",
];
const HEADINGS = ["Decisions", "Before you change it", "Testing", "Rolling out", "What went wrong before"];

/** Path, title, how many rules, and frontmatter. */
const NODES: [string, string, number, string?][] = [
  ["NODE.md", "Acme engineering", 12, "owners: [platform]\npaths: [.]"],
  ["principles.md", "Principles", 16],
  [
    "payments/NODE.md",
    "Payments",
    9,
    "owners: [payments]\npaths: [services/payments]\ndescription: Taking and returning money, and accounting for it\nsoft_links: [/security/card-data.md, /platform/events.md]",
  ],
  ["payments/refunds.md", "Refunds", 30, "soft_links: [/storefront/orders.md]"],
  ["payments/providers.md", "Providers", 22],
  ["payments/webhooks.md", "Webhooks", 14],
  ["payments/ledger/NODE.md", "Ledger", 14, "owners: [finance]\npaths: [services/payments/ledger]"],
  ["payments/ledger/reconciliation.md", "Reconciliation", 26],
  ["payments/ledger/tax.md", "Tax", 19],
  ["storefront/NODE.md", "Storefront", 10, "owners: [web]\npaths: [apps/web]"],
  ["storefront/checkout.md", "Checkout", 28, "soft_links: [/payments/NODE.md]"],
  ["storefront/orders.md", "Orders", 18],
  ["storefront/accessibility.md", "Accessibility", 15],
  ["storefront/design/NODE.md", "Design system", 11, "owners: [design]\npaths: [packages/ui]"],
  ["storefront/design/components.md", "Components", 24],
  ["storefront/design/tokens.md", "Tokens", 12],
  ["platform/NODE.md", "Platform", 10, "owners: []\npaths: [infra, services/gateway]"],
  ["platform/events.md", "Events", 25],
  ["platform/deploys.md", "Deploys", 21],
  ["platform/databases.md", "Databases", 32],
  ["platform/observability.md", "Observability", 17],
  ["security/NODE.md", "Security", 11, "owners: [security]\npaths: [services/identity]"],
  ["security/card-data.md", "Card data", 20],
  ["security/sessions.md", "Sessions", 16],
  ["security/secrets.md", "Secrets", 12],
  ["search/NODE.md", "Search", 12, "owners: [discovery]\npaths: [services/search, services/catalog]"],
  ["search/ranking.md", "Ranking", 27],
  ["search/indexing.md", "Indexing", 15, "soft_links: [/platform/events.md]"],
];

function nodeText(title: string, length: number, keys: string | undefined, start: number) {
  const rules = Array.from({ length }, (_, n) => {
    const heading = n % 5 === 0 ? `\n## ${HEADINGS[(n / 5) % HEADINGS.length]}\n\n` : "";
    return `${heading}- ${RULES[(start + n) % RULES.length]}\n`;
  });
  return `---\ntitle: ${title}\n${keys ?? "owners: []"}\n---\n\n# ${title}\n${rules.join("")}`;
}

const FOLDERS = ["apps/web", "infra", "packages/ui", "services/payments/ledger"].concat(
  ["catalog", "gateway", "identity", "search"].map((name) => `services/${name}`),
);

/** `shopFor` makes one more project, at the tree's latest version. */
export async function acme() {
  const box = sandbox();
  const nodes = NODES.map(([path, title, length, keys], n) => [path, nodeText(title, length, keys, n * 5 + 1)]);
  const tree = box.github("acme/context", {
    ...Object.fromEntries(nodes),
    "contexts.yml":
      "tags:\n  review:\n    mappings:\n      services/payments: { context_source: .profiles/review.md }\n",
    ".profiles/review.md":
      "# Reviewing payments\n\n- Check that every amount is an integer.\n- Ask for the rollback plan.\n",
  });
  tree.git("tag", "v2.3.0");
  async function shopFor(name: string) {
    const repo = box.repo(name, Object.fromEntries(FOLDERS.map((folder) => [`${folder}/index.ts`, ""])));
    await repo.ok("add", "acme/context#^2.0.0");
    repo.commit();
    return repo;
  }
  return { box, tree, shopFor, project: await shopFor("work/shop") };
}
