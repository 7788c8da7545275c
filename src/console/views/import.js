// Choose a file, see in a dry run what it would change, correct that, then store it.

import { ApiError, isOutage, now, turns, upload, url } from "../api.js";
import { may } from "../session.js";
import { Kept } from "../storage.js";
import { changeList, outcome, remarks } from "../ui/changes.js";
import { box, button, fill, h, help, link } from "../ui/dom.js";
import { checkbox, labelled } from "../ui/fields.js";
import { form } from "../ui/forms.js";
import { heading, tabs } from "../ui/parts.js";
import { notice, toast } from "../ui/states.js";
import { explain } from "../words.js";
import { importOptions, mapping, sample } from "./import-preview.js";

/** @import {View} from "../address.js" @import {FileColumn, ImportReport, Params} from "../types.js" */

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
      "Adds and changes what cabinets carry, and creates missing cabinets. It removes nothing, unless you choose to replace.",
    fields: ["cabinet", "sku", "capacity", "slot", "low_at", "fill_to", "price", "cabinet_name", "tag"],
    when: may.administer,
  },
  {
    name: "counts",
    label: "Stock counts",
    about: "Records a count in each cabinet. This is the way to load opening stock.",
    fields: ["cabinet", "sku", "quantity", "counted_at"],
    when: may.correct,
  },
  {
    name: "cabinets",
    label: "Cabinets",
    about: "Creates cabinets, and gives them names, locations and tags.",
    fields: ["cabinet", "name", "location", "tags"],
    when: may.administer,
  },
];
const LARGEST_FILE_BYTES = 32 << 20;

/** @param {View} view */
export function importing({ path }) {
  const kinds = KINDS.filter((kind) => kind.when());
  const kind = kinds.find(({ name }) => name === path[0]) ?? kinds[0];
  const next = kinds.slice(0, 3)[kinds.indexOf(kind) + 1];
  const onward = next
    ? link(["import", next.name], `Next: ${next.label.toLowerCase()}`)
    : link(["fleet"], "See the fleet");
  return box("stack import", heading("Import", kind.about), tabs(["import"], kind.name, kinds), importer(kind, onward));
}

/** @param {(typeof KINDS)[number]} kind @param {Node} onward */
function importer({ name, fields }, onward) {
  const [result, progress] = [box("stack"), box("progress")];
  const picker = h("input", { type: "file", accept: ".xlsx,.xls,.ods,.csv,.tsv,.txt", onchange: open });
  const options = importOptions(name, preview);
  const nextTurn = turns();
  /** The user's own choices of column, by field. @type {Record<string, string>} */
  let chosen = {};
  /** @type {Blob | undefined} */
  let file;
  /** Tells the last file chosen from others. */
  let identity = "";

  /** Files with the same headings get the same choices. @param {FileColumn[]} columns @returns {Kept<typeof chosen>} */
  const remembered = (columns) => new Kept("mapping", name, ...columns.map(({ map_as }) => map_as));

  function close() {
    file = undefined;
    fill(result);
    fill(progress);
    result.inert = false;
    return nextTurn();
  }

  async function open() {
    const picked = picker.files?.[0];
    const isLatest = close();
    chosen = {};
    if (!picked) return;
    // What was said of one file does not hold for the next.
    if (identity) options.reset();
    identity = [picked.name, picked.size, picked.lastModified].join(" ");
    if (picked.size > LARGEST_FILE_BYTES)
      return fill(result, notice("bad", `${picked.name} is over the limit of 32 MiB. Split it.`));
    // A copy, so that what is stored is what was previewed, even if the file is saved again meanwhile.
    const copy = new Blob([await picked.arrayBuffer()]);
    if (!isLatest()) return;
    file = copy;
    await preview();
  }

  /** @param {Blob} file @param {Params} params @param {string} work @returns {Promise<ImportReport>} */
  function send(file, params, work) {
    const bar = box("progress", h("progress", { value: 0, ariaLabel: "Sent" }), "Sending…");
    const onProgress = (/** @type {number} */ value) =>
      fill(bar, h("progress", { ariaLabel: "Sent", ...(value < 1 && { value }) }), value < 1 ? "Sending…" : work);
    fill(progress, bar);
    return upload(url(["imports", name], params), file, onProgress).finally(() => bar.remove());
  }

  async function preview() {
    if (!file) return;
    const [shown, isLatest] = [file, nextTurn()];
    const offered = fields.filter(options.offers);
    const map = Object.entries(chosen)
      .filter(([field]) => offered.includes(field))
      .map(([field, column]) => `${field}:${column}`);
    const params = { ...options.params(), map };
    result.inert = true;
    /** @type {{report: Partial<ImportReport>, error?: unknown}} */
    const { report, error } = await send(shown, { ...params, dry_run: true, skip_invalid: true }, "Checking…").then(
      (report) => ({ report }),
      (error) => ({
        report: error instanceof ApiError ? /** @type {Partial<ImportReport>} */ (error.problem) : {},
        error,
      }),
    );
    if (!isLatest()) return;
    const { columns = [] } = report;
    const earlier = columns.length > 0 && !Object.keys(chosen).length && remembered(columns).read();
    if (earlier) chosen = earlier;
    if (options.learnFrom(report) || earlier) return preview();

    const choose = async (/** @type {string} */ field, /** @type {string} */ column) => {
      chosen = { ...chosen, [field]: column };
      remembered(columns).write(chosen);
      await preview();
      [...result.querySelectorAll("select")].find((select) => select.name === field)?.focus();
    };
    const understanding = columns.length > 0 && mapping(offered, columns, choose, sample(columns));
    result.inert = false;
    if (error)
      return fill(
        result,
        notice("bad", h("span", {}, explain(error)), isOutage(error) && button("Try again", preview)),
        understanding,
      );
    const whole = /** @type {ImportReport} */ (report);
    fill(result, confirmation(shown, params, whole), changeList(whole), understanding);
  }

  /** @param {Blob} previewed @param {Params} params @param {ImportReport} report */
  function confirmation(previewed, params, report) {
    const { created, updated, unchanged, removed, skipped, warnings } = report;
    const summary = outcome(report, name === "cabinets");
    if (!(created + updated + unchanged + removed)) {
      return box("stack", notice("bad", "There is nothing to import: the file has no good row."), ...remarks(report));
    }
    const hasTimes = report.columns.some(({ fields }) => fields.includes("counted_at"));
    const isCountedNow = name === "counts" && !params.counted_at && !(hasTimes && skipped);
    /** A count that is sent again keeps its time, or it would undo the sales between. @type {Kept<string>} */
    const firstSent = new Kept("counted", identity);
    const submit = async () => {
      if (isCountedNow) firstSent.write(firstSent.read() ?? now().toISOString());
      const sent = { ...params, skip_invalid: skipped > 0, ...(isCountedNow && { counted_at: firstSent.read() }) };
      picker.disabled = options.element.inert = true;
      const stored = await send(previewed, sent, "Storing…").finally(
        () => (picker.disabled = options.element.inert = false),
      );
      firstSent.forget();
      options.forgetTime();
      const text = `Imported: ${outcome(stored, name === "cabinets")}.`;
      if (!result.isConnected) return toast(text);
      close();
      picker.value = "";
      fill(
        result,
        notice(stored.skipped ? "warn" : "good", h("span", {}, text), onward),
        ...remarks(stored),
        changeList(stored),
      );
    };
    return form(
      { action: "Import", submit },
      notice(removed || skipped || warnings.length ? "warn" : "good", `If you import this: ${summary}.`),
      ...remarks(report),
      skipped > 0 && checkbox("Skip the bad rows, and import the rest", { required: true }),
    );
  }

  // Choosing the same file again, once it has been corrected, must count as a change.
  picker.onclick = () => {
    picker.value = "";
    close();
  };
  const advice = help(
    "A workbook or a CSV file. Columns that are not recognised can be chosen in the preview. Nothing is stored until you confirm.",
  );
  return box("stack", box("card stack", labelled("File", picker), advice, options.element), progress, result);
}
