// What the user can do. Each action changes the view, and has it drawn again.

import { keepInAddress } from "./address.js";

// While the slider or the arrow keys are moving, the server is not asked.
const PAUSE_MS = 120;

const asError = (error) => ({ error: error.message });

export function actionsOn(view, source, graph, render) {
  let wantedSupposition = null;

  function show(fields) {
    Object.assign(view, fields);
    render();
  }

  /** Has one request out at a time, and shows the reply only if its `subject` is still wanted. */
  function loader(subject, load) {
    let [pause, isBusy, isBehind] = [];
    async function run() {
      isBehind = isBusy;
      if (isBusy) return;
      isBusy = true;
      const asked = subject();
      const fields = await load();
      isBusy = false;
      if (asked === subject()) show(fields);
      if (isBehind) run();
    }
    return (delay) => {
      clearTimeout(pause);
      pause = setTimeout(run, delay);
    };
  }

  const askForDetails = loader(
    () => `${view.time} ${view.selected}`,
    async () => ({
      details: view.selected && (await source.details(view.selected, view.time).catch(asError)),
    }),
  );

  const askForAnswers = loader(
    () => view.time,
    async () => ({ answers: await source.answers(view.time).then(thenOdds, asError) }),
  );

  const askForOdds = loader(
    () => null,
    async () => ({ odds: await source.odds().catch(() => []) }),
  );

  // How the odds moved takes a replay, so it comes after the answer.
  function thenOdds(answers) {
    if (!view.time && answers.cards.some((card) => card.explanation)) askForOdds(0);
    return answers;
  }

  async function askForConsequences() {
    const asked = wantedSupposition;
    if (!asked) return;
    const outcome = await source.whatIf(asked.request).catch(asError);
    if (asked === wantedSupposition) show({ supposition: { premise: asked.premise, ...outcome } });
  }

  function goTo(place, isPassing = false) {
    const isNew = "selected" in place && place.selected !== view.selected;
    show({ ...place, ...(isNew && { details: null, notice: null }) });
    keepInAddress(view, isPassing);
    if (view.tab === "graph") graph.reveal(view.selected);
    if (isNew) askForDetails(PAUSE_MS);
  }

  return {
    goTo,
    select: (id, isPassing) => goTo({ selected: id }, isPassing),
    search: (filter) => goTo({ selected: null, ...filter }),
    showMore: (key) =>
      show({ pages: new Map(view.pages).set(key, (view.pages.get(key) ?? 1) + 1) }),
    sort: (key, order) => show({ orders: new Map(view.orders).set(key, order) }),

    travel(time) {
      wantedSupposition = null;
      show({ time, answers: null, details: null, supposition: null });
      askForAnswers(PAUSE_MS);
      askForDetails(PAUSE_MS);
    },

    refresh: () => askForAnswers(0),

    setScene(scene) {
      show({ scene });
      askForDetails(PAUSE_MS);
      askForConsequences();
    },

    suppose(premise, request) {
      wantedSupposition = { premise, request };
      askForConsequences();
    },

    stopSupposing() {
      wantedSupposition = null;
      show({ supposition: null });
    },

    async steer(id, mode) {
      const { warnings = [], error } = await source.steer(id, mode).catch(asError);
      show({ notice: error ?? warnings.join(" ") });
    },
  };
}
