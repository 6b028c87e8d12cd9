import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { useApi } from "../../api.js";
import { linkTo, linkWith, type Params, type ViewProps } from "../../location.js";
import { Empty, Loaded, Notice } from "../../ui/feedback.js";
import { matcher } from "../../ui/filter.js";
import { formatInteger } from "../../ui/format.js";
import { List } from "../../ui/list.js";
import { ListFilters } from "../../ui/list-filters.js";
import { Badge, Split } from "../../ui/parts.js";
import { type Item, ItemPanel, SCOPES, stateOf } from "./item.js";

/** The same id may be installed for the team and for one person. */
const keyOf = ({ id, scope }: Item): string => (scope ? `${scope}:${id}` : id);

const wordsOf = ({ id, source, state, scope, tools = [], description }: Item): string =>
  [id, source, state, scope && SCOPES[scope], ...tools, description].join(" ");

function Row({ item }: { item: Item }): VNode {
  return (
    <>
      <span class="clip grow" title={item.id}>
        <span class="muted">{item.kind}</span> {item.name}
      </span>
      {item.scope && <Badge>{SCOPES[item.scope]}</Badge>}
      {item.state !== "ok" && <Badge tone={stateOf(item).tone}>{item.state}</Badge>}
      {item.tokens && (
        <span class="number muted" title="Tokens in every session">
          {formatInteger(item.tokens.always)}
        </span>
      )}
    </>
  );
}

function Items({ items, params: { q = "", show, item: named } }: { items: readonly Item[]; params: Params }): VNode {
  const troubled = items.filter(({ state }) => state !== "ok");
  const shown = useMemo(() => {
    const matches = matcher(q);
    return (show ? troubled : items).filter((item) => matches(wordsOf(item)));
  }, [items, q, show]);
  const open = named === undefined ? shown[0] : items.find((item) => keyOf(item) === named);
  const side = (
    <>
      <ListFilters label="Filter items" query={q} show={show} all={items.length} troubled={troubled.length} />
      {shown.length === 0 ? (
        <Empty title={q ? "No item matches" : "No item needs attention"} />
      ) : (
        <List label="Items" items={shown} chosen={open} linkOf={(item) => linkWith({ item: keyOf(item) })}>
          {(item) => <Row item={item} />}
        </List>
      )}
    </>
  );
  return (
    <Split side={side} back={named && linkWith({ item: undefined })}>
      {open ? <ItemPanel item={open} /> : named && <Empty title={`${named} is not installed`} />}
    </Split>
  );
}

export function ItemsView({ params, about }: ViewProps): VNode {
  const needsRepo = about.recursive && params.repo === undefined;
  const answer = useApi("items", needsRepo ? undefined : {});
  if (needsRepo) {
    return (
      <Empty title="No repo is open">
        Choose one from <a href={linkTo("context")}>the table of repos</a>.
      </Empty>
    );
  }
  return (
    <Loaded answer={answer}>
      {({ items, findings }) => (
        <>
          {findings.map(({ message, hint }) => (
            <Notice key={message} tone="warn" message={message} hint={hint} />
          ))}
          {items.length > 0 ? (
            <Items items={items} params={params} />
          ) : (
            <Empty title="No items are installed here" command="contexts add <source>">
              This page shows skills, rules, commands, subagents, servers and hooks.
            </Empty>
          )}
        </>
      )}
    </Loaded>
  );
}
