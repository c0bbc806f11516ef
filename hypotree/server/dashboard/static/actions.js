// What the user can do. Each action changes the view, and has it drawn again.

// While the slider or the arrow keys are moving, no proof is asked for.
const PAUSE_MS = 120;

const asError = (error) => ({ error: error.message });

export function actionsOn(view, source, graph, render) {
  let pause;
  let wantedSupposition = null;

  function show(fields) {
    Object.assign(view, fields);
    render();
  }

  function askForDetails() {
    const { selected, time } = view;
    clearTimeout(pause);
    if (!selected) return;
    pause = setTimeout(async () => {
      const details = await source.details(selected, time).catch(asError);
      if (selected === view.selected && time === view.time) show({ details });
    }, PAUSE_MS);
  }

  async function askForConsequences() {
    const asked = wantedSupposition;
    if (!asked) return;
    const outcome = await source.whatIf(asked.request).catch(asError);
    if (asked === wantedSupposition) show({ supposition: { premise: asked.premise, ...outcome } });
  }

  function lookAt(fields) {
    wantedSupposition = null;
    show({ details: null, supposition: null, ...fields });
    askForDetails();
  }

  return {
    travel: (time) => lookAt({ time }),
    search: (filter) => lookAt({ selected: null, ...filter }),

    select(id) {
      lookAt({ selected: id });
      graph.reveal(id);
    },

    setScene(scene) {
      show({ scene });
      askForDetails();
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

    steer(id, mode) {
      source.steer(id, mode).catch((error) => show({ details: asError(error) }));
    },
  };
}
