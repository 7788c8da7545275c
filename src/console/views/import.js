// Choose a file, see how it is understood in a dry run, correct that, then store it.

import { ApiError, upload, url } from "../api.js";
import { may } from "../session.js";
import { box, fill, h, link } from "../ui/dom.js";
import { checkbox, form, labelled, select } from "../ui/forms.js";
import { heading, tabs } from "../ui/parts.js";
import { explain, notice } from "../ui/states.js";
import { mapping, outcome, rowErrors, sample } from "./import-preview.js";

/** @import {ImportReport, Visit} from "../types.js" @import {Params} from "../api.js" */

const KINDS = [
  {
    name: "products",
    label: "Products",
    about: "Creates and updates products. An empty cell leaves a field as it is.",
    fields: ["sku", "name", "price", "barcode", "category", "image_url", "shelf_life_days", "unit_cost"],
    when: may.administer,
  },
  {
    name: "assortments",
    label: "Planogram",
    about:
      "Replaces the assortment of each cabinet that it names, own prices and low levels included. Creates missing cabinets.",
    fields: ["cabinet", "sku", "capacity", "slot", "low_at", "fill_to", "price", "cabinet_name"],
    when: may.administer,
  },
  {
    name: "counts",
    label: "Stock counts",
    about: "Records a count in each cabinet. This is the way to load opening stock.",
    fields: ["cabinet", "sku", "quantity"],
    when: may.record,
  },
];
const CHARSETS = {
  "utf-8": "Unicode",
  "windows-1252": "Western (Windows-1252)",
  gbk: "Simplified Chinese (GBK)",
  big5: "Traditional Chinese (Big5)",
  shift_jis: "Japanese (Shift JIS)",
  "euc-kr": "Korean (EUC-KR)",
  "windows-1250": "Central European (Windows-1250)",
  "windows-1251": "Cyrillic (Windows-1251)",
};
const DECIMAL_MARKS = { "": "Either, where it is clear", point: "Point: 1,234.50", comma: "Comma: 1.234,50" };
const LARGEST_FILE_BYTES = 32 << 20;

/** @param {Visit} visit */
export function importing({ path }) {
  const kinds = KINDS.filter((kind) => kind.when());
  const kind = kinds.find(({ name }) => name === path[0]) ?? kinds[0];
  const next = kinds[kinds.indexOf(kind) + 1];
  const onward = next
    ? link(["import", next.name], `Next: ${next.label.toLowerCase()}`)
    : link(["fleet"], "See the fleet");
  return box("stack", heading("Import", kind.about), tabs(["import"], kind.name, kinds), importer(kind, onward));
}

/** @param {(typeof KINDS)[number]} kind @param {Node} onward */
function importer({ name, fields }, onward) {
  /** The user's own choices of column, by field. @type {Map<string, string>} */
  const chosen = new Map();
  const [result, progress] = [box("stack"), box("progress")];
  const picker = h("input", { type: "file", accept: ".csv,.tsv,.txt", onchange: open });
  const charset = select(Object.entries(CHARSETS), { onchange: preview });
  const decimal = select(Object.entries(DECIMAL_MARKS), { onchange: preview });
  /** @type {Blob | undefined} */
  let file;
  let latest = 0;

  async function open() {
    const picked = picker.files?.[0];
    chosen.clear();
    if (picked && picked.size > LARGEST_FILE_BYTES)
      return fill(result, notice("bad", "This file is over the limit of 32 MiB. Split it."));
    // A copy, so that what is stored is what was previewed, even if the file is saved again meanwhile.
    file = picked && new Blob([await picked.arrayBuffer()]);
    await preview();
  }

  /** @param {Blob} file @param {Params} params @param {string} work @returns {Promise<ImportReport>} */
  function send(file, params, work) {
    const map = [...chosen].map(([field, column]) => `${field}:${column}`);
    const address = url(["imports", name], { ...params, map, charset: charset.value, decimal: decimal.value });
    fill(progress, h("progress", { value: 0 }), "Sending…");
    const onProgress = (/** @type {number} */ value) =>
      fill(progress, h("progress", value < 1 ? { value } : {}), value < 1 ? "Sending…" : work);
    return upload(address, file, onProgress).finally(() => fill(progress));
  }

  async function preview() {
    const turn = ++latest;
    if (!file) return fill(result);
    result.inert = true;
    const content = await send(file, { dry_run: true, skip_invalid: true }, "Checking…").then(
      (report) => [...understanding(report), rowErrors(report), confirmation(report)],
      (error) => [notice("bad", remedy(error)), ...(error instanceof ApiError ? understanding(error.problem) : [])],
    );
    if (turn !== latest) return;
    result.inert = false;
    fill(result, ...content);
  }

  /** @param {Partial<ImportReport> & {code?: string}} report */
  function understanding({ columns }) {
    const choose = (/** @type {string} */ field, /** @type {string} */ column) => {
      chosen.set(field, column);
      preview().then(() => [...result.querySelectorAll("select")].find(({ name }) => name === field)?.focus());
    };
    return columns ? [mapping(fields, columns, choose), sample(columns)] : [];
  }

  /** @param {ImportReport} report */
  function confirmation(report) {
    const submit = async () => {
      if (!file) return;
      const stored = await send(file, { skip_invalid: report.skipped > 0 }, "Storing…");
      [file, picker.value] = [undefined, ""];
      fill(result, notice("good", h("span", {}, `Imported: ${outcome(stored)}.`), onward), rowErrors(stored));
    };
    const consent = report.skipped > 0 && checkbox("Skip the bad rows, and import the rest", { required: true });
    return form(
      { action: "Import", submit },
      notice(report.removed ? "warn" : "good", `If you import this: ${outcome(report)}.`),
      consent,
    );
  }

  // Choosing the same file again, once it has been corrected, must count as a change.
  picker.onclick = () => (picker.value = "");
  const controls = box(
    "toolbar",
    labelled("CSV file", picker),
    labelled("Encoding", charset),
    labelled("Decimal mark", decimal),
  );
  const help = h(
    "p",
    { className: "help" },
    `Columns: ${fields.join(", ")}. Other headings can be mapped in the preview. Nothing is stored until you confirm.`,
  );
  return box("stack", box("card stack", controls, help), progress, result);
}

/** The API's advice names query parameters, which here are controls. @param {unknown} error */
function remedy(error) {
  return explain(error)
    .replace(/^Body: is/, "The file is")
    .replace(/name its encoding: charset.*/, "choose its encoding above.")
    .replace(/with map=.*/, "below.");
}
