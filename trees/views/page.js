// Folding, and showing the card that Python wrote for a node or a row.
const canvas = one(".canvas"), aside = one("aside"), follow = one(".follow");

function setFolded(item, isFolded) {
  item.classList.toggle("folded", isFolded);
  one(":scope > .fold", item)?.setAttribute("aria-expanded", !isFolded);
}
for (const fold of all(".fold")) setFolded(fold.parentNode, fold.parentNode.matches(".folded"));

function reveal(item) {
  for (let above = item; (above = above.parentNode.closest("li")); ) setFolded(above, false);
  fit();
  const view = canvas.parentNode, box = one(".node", item).getBoundingClientRect();
  const frame = view.getBoundingClientRect();
  if (box.left < frame.left || box.right > frame.right) view.scrollLeft += box.left - frame.left - frame.width / 2;
  if (box.top < frame.top || box.bottom > frame.bottom - 80) view.scrollTop += box.top - frame.top - frame.height / 3;
}

function showCard(name) {
  for (const marked of all(".picked, .lit")) marked.classList.remove("picked", "lit");
  for (const card of all("[data-card]")) card.hidden = card.dataset.card !== name;
  const step = one("[data-card]:not([hidden])")?.dataset.step;
  one(`.steps [data-from="${step}"]`)?.classList.add("picked");
  aside.classList.toggle("picking", Boolean(name));
  if (follow && follow.value !== name) follow.value = "";
}

actions.fold = ({ parentNode: item }) => {
  setFolded(item, !item.matches(".folded"));
  fit();
};

actions.node = (node) => {
  pause();
  if (node.matches(".picked")) return showCard();
  showCard(node.parentNode.id);
  node.classList.add("picked");
};

actions.outline = (button) => {
  button.ariaPressed = canvas.classList.toggle("outline");
  fit();
};

function followRow() {
  const { value, dataset } = follow.selectedOptions[0];
  pause();
  show(lastSlide);
  follow.value = value;
  showCard(value);
  for (const name of dataset.nodes?.split(" ") ?? []) {
    const item = document.getElementById(name);
    item?.classList.add("lit");
    if (item) reveal(item);
  }
}

function onSlide() {
  showCard();
  const focus = one(".focus:not(.off)");
  if (!focus) return;
  setFolded(focus.parentNode, false);
  reveal(focus.parentNode);
}

// The tree as it was grown may be the broader.
const breadths = [lastSlide - 1, lastSlide].map((number) => (show(number), canvas.offsetWidth));
if (Math.max(...breadths) * 0.66 > canvas.parentNode.offsetWidth) one("[data-do=outline]").click();
if (follow) follow.onchange = followRow;
if (follow?.value) followRow();
reveal(one("#n0"));
document.addEventListener("slide", onSlide);
