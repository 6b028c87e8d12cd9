import type { Item } from "../../formats/items/item.js";
import type { Translation, TranslationTarget } from "./translation.js";

export declare function translateItem(item: Item, target: TranslationTarget): Translation;
