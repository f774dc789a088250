// Replaying the sums and products that Python recorded. Every number is a logarithm, so that
// unlikely evidence is never mistaken for impossible.
const tape = JSON.parse(one("#tape").textContent);
const packed = new Blob([Uint8Array.from(atob(tape.bytes), (letter) => letter.charCodeAt(0))]);
const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
const operations = new Int32Array(bytes, 8 * tape.constants);
for (let n = 2; n < operations.length; n++) operations[n] += operations[n - 2];

let indicators = 0;
const variables = tape.order.map((number) => {
  const card = one(`[data-number="${number}"]`), states = all("button", card), first = indicators;
  indicators += states.length;
  return { card, states, first, name: one("h2", card).textContent };
});
const inputs = indicators + tape.constants;
const values = new Float64Array(inputs + operations.length / 2);
values.set(new Float64Array(bytes, 0, tape.constants), indicators);

function add(a, b) {
  const high = Math.max(a, b);
  return high === -Infinity ? high : high + Math.log1p(Math.exp(-Math.abs(a - b)));
}

function forwards(evidence) {
  values.fill(0, 0, indicators);
  for (const [{ first, states }, state] of evidence) {
    values.fill(-Infinity, first, first + states.length);
    values[first + state] = 0;
  }
  for (let slot = inputs, n = 0; slot < values.length; slot++, n += 2) {
    const a = values[operations[n] >> 1], b = values[operations[n + 1]];
    values[slot] = operations[n] & 1 ? a + b : add(a, b);
  }
  return values[tape.root];
}

function backwards() {
  const slopes = new Float64Array(values.length).fill(-Infinity);
  slopes[tape.root] = 0;
  for (let slot = values.length - 1, n = operations.length - 2; n >= 0; slot--, n -= 2) {
    const a = operations[n] >> 1, b = operations[n + 1], isProduct = operations[n] & 1;
    slopes[a] = add(slopes[a], slopes[slot] + (isProduct ? values[b] : 0));
    slopes[b] = add(slopes[b], slopes[slot] + (isProduct ? values[a] : 0));
  }
  return slopes;
}

const evidence = new Map();
for (const variable of variables) {
  const state = variable.states.findIndex((button) => button.ariaPressed === "true");
  if (state >= 0) evidence.set(variable, state);
}

const phrase = ([{ name, states }, state]) => `${name} = ${states[state].firstChild.textContent}`;

function percent(p) {
  if (p > 0 && p < 0.0005) return "<0.1%";
  return p >= 0.9995 && p < 1 - 1e-12 ? ">99.9%" : `${(100 * p).toFixed(1)}%`;
}

function fromLog(log) {
  const power = Math.floor(log / Math.LN10);
  return power > -300 ? +Math.exp(log).toPrecision(4) : `${Math.exp(log - power * Math.LN10).toFixed(3)}e${power}`;
}

// The observations without any one of which the rest could hold.
function conflict() {
  const kept = new Map(evidence);
  for (const [variable, state] of evidence) {
    kept.delete(variable);
    if (forwards(kept) > -Infinity) kept.set(variable, state);
  }
  return kept;
}

function update() {
  const total = forwards(evidence), isPossible = total > -Infinity;
  const slopes = isPossible && backwards(), blamed = isPossible ? new Map() : conflict();
  for (const variable of variables) {
    variable.card.classList.toggle("observed", evidence.has(variable));
    variable.card.classList.toggle("blamed", blamed.has(variable));
    variable.states.forEach((button, state) => {
      const slot = variable.first + state;
      const p = isPossible ? Math.exp(slopes[slot] + values[slot] - total) : 0;
      button.ariaPressed = evidence.get(variable) === state;
      button.style.setProperty("--p", p.toFixed(4));
      button.dataset.p = isPossible ? p : "";
      button.title = `${button.firstChild.textContent}: ${isPossible ? +p.toPrecision(6) : "undefined"}`;
      button.lastChild.textContent = isPossible ? percent(p) : "–";
    });
  }
  one(".given").replaceChildren(...[...evidence].map(chip));
  one("[data-do=clear]").ariaDisabled = !evidence.size;
  one(".status").classList.toggle("impossible", !isPossible);
  one(".status").textContent = isPossible ? likelihood(total) : impossibility(blamed);
}

function likelihood(total) {
  if (!evidence.size && !tape.given) return "Nothing is observed.";
  const log = total + tape.scale;
  return `${log > 1e-9 ? "The weight of the evidence" : "P(evidence)"} = ${fromLog(log)}`;
}

function impossibility(blamed) {
  const named = new Intl.ListFormat("en-GB").format([...blamed].map(phrase));
  const verdict = blamed.size > 1 ? "cannot hold together" : "never holds";
  return `Impossible: ${named} ${verdict}${tape.given ? ", with what is always given" : ""}.`;
}

function chip(observation) {
  const button = document.createElement("button"), [variable, state] = observation;
  button.textContent = `${phrase(observation)} ×`;
  button.title = "Take this back";
  button.onclick = () => {
    actions.observe(variable.states[state]);
    one("[data-do=clear]").focus();
  };
  return button;
}

actions.observe = (button) => {
  const variable = variables.find(({ card }) => card === button.parentNode);
  const state = variable.states.indexOf(button);
  if (evidence.get(variable) === state) evidence.delete(variable);
  else evidence.set(variable, state);
  update();
};
actions.clear = () => {
  evidence.clear();
  update();
};

actions.pack = (button) => {
  button.ariaPressed = !one(".canvas").classList.toggle("packed");
  fit();
};
// With its arrows, a large network on a small screen could not be read.
if (matchMedia("(max-width: 40rem)").matches || room(one(".canvas")) < 0.6) one("[data-do=pack]").click();
fit();
update();
