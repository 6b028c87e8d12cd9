import type { VNode } from "preact";
import { setQuery } from "./filter.js";
import { formatInteger } from "./format.js";
import { ChoiceGroup, Search } from "./parts.js";

interface Props {
  readonly label: string;
  readonly query: string;
  readonly show: string | undefined;
  readonly all: number;
  readonly troubled: number;
}

/** Narrows a list by words, or to the rows that need attention. Both choices are kept in the address. */
export function ListFilters({ label, query, show, all, troubled }: Props): VNode {
  return (
    <>
      <div class="toolbar">
        <Search label={label} value={query} onChange={setQuery} />
      </div>
      <ChoiceGroup
        label="Show"
        param="show"
        chosen={show}
        choices={[
          [undefined, `All ${formatInteger(all)}`],
          ["troubled", `Need attention ${formatInteger(troubled)}`],
        ]}
      />
    </>
  );
}
