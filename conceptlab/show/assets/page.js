// What all pages do: switch slides, fit the figure, and follow the light or dark setting.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector, within = document) => within.querySelector(selector);
const root = document.documentElement;
root.classList.add("live");

// A button names its action in data-do. Each kind of page adds its own.
const actions = {};
document.addEventListener("click", ({ target }) => {
  const doer = target.closest("[data-do]");
  if (doer) actions[doer.dataset.do](doer);
});

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.onchange = () => root.classList.toggle("dark", darkness.matches);
darkness.onchange();
actions.theme = () => root.classList.toggle("dark");

const LARGEST = 1.6;
let zoom = 1;

// The scale at which a figure would just fill its frame.
function room(canvas) {
  canvas.style.zoom = 1;
  const view = canvas.parentElement, { maxHeight, padding } = getComputedStyle(view);
  const edges = 2 * parseFloat(padding) + 2;
  const height = (parseFloat(maxHeight) || view.offsetHeight) - edges;
  return Math.min((view.offsetWidth - edges) / canvas.offsetWidth, height / canvas.offsetHeight);
}

function fit() {
  const type = parseFloat(getComputedStyle(root).fontSize) / 16;
  for (const canvas of all(".canvas")) {
    const least = +getComputedStyle(canvas).getPropertyValue("--least");
    canvas.style.zoom = zoom * Math.min(Math.max(room(canvas), least * type), LARGEST * type);
  }
}

function magnify(factor) {
  zoom = Math.min(Math.max(zoom * factor, 0.25), 8);
  fit();
}
actions.larger = () => magnify(1.25);
actions.smaller = () => magnify(0.8);
addEventListener("resize", fit);

const slider = one("nav input"), lastSlide = +(slider?.max ?? 0);
const PACE = 1600;
let slide = lastSlide, player = null;

function show(number) {
  slide = Math.min(Math.max(number, 0), lastSlide);
  for (const part of all("[data-from]")) {
    const { from, until = lastSlide } = part.dataset;
    part.classList.toggle("off", slide < +from || slide > +until);
  }
  for (const link of all("[data-go]")) {
    link.classList.toggle("now", +link.dataset.go === slide);
    link.classList.toggle("later", +link.dataset.go > slide);
  }
  if (slider) {
    slider.value = slide;
    one("nav output").value = `${slide} / ${lastSlide}`;
    one("[data-do=back]").ariaDisabled = one("[data-do=start]").ariaDisabled = slide === 0;
    one("[data-do=next]").ariaDisabled = slide === lastSlide;
  }
  document.dispatchEvent(new Event("slide"));
  fit();
}

function go(number) {
  show(number);
  one(`.sheet > [data-from="${slide}"]`)?.scrollIntoView({ block: "nearest" });
  const row = one("tr.now"), rows = row?.closest(".grid");
  if (row) rows.scrollTop = row.offsetTop - rows.offsetHeight / 2;
  if (slide === lastSlide) pause();
}

function pause() {
  if (!player) return;
  clearInterval(player);
  player = null;
  one("[data-do=play]").textContent = "Play";
}

function step(number) {
  pause();
  go(number);
}

actions.start = () => step(0);
actions.back = () => step(slide - 1);
actions.next = () => step(slide + 1);
actions.go = (link) => step(+link.dataset.go);
actions.play = (button) => {
  if (player) return pause();
  if (slide === lastSlide) go(0);
  button.textContent = "Pause";
  player = setInterval(() => go(slide + 1), PACE);
};

if (slider) {
  slider.oninput = () => step(+slider.value);
  // A presenter's remote sends PageUp and PageDown.
  const keys = {
    ArrowLeft: actions.back, PageUp: actions.back, ArrowRight: actions.next, PageDown: actions.next,
    Home: actions.start, End: () => step(lastSlide),
  };
  addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
}

show(lastSlide);
