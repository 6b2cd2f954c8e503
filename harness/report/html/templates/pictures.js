"use strict";
// Expected, got and difference for each picture, and a slider. Only a page of them is in the document at a time.
const PICTURES_A_PAGE = 10, SHADERS_NAMED = 12;
const LACKS = {
  new: { expected: "It has no golden image yet." },
  missing: { got: "The test did not make it." },
  same: { difference: "No pixel differs." },
};

// Enlarged pixels stay square. A picture that is shrunk is smoothed, or thin lines would vanish.
const scales = new ResizeObserver(entries => {
  for (const { target, contentRect } of entries) target.classList.toggle("enlarged", contentRect.width * devicePixelRatio >= target.dataset.width);
});

// All stages of a picture have one size, so images of different sizes are shown at one scale, from the top left.
function stage(parent, tag, [width, height], images) {
  const element = add(parent, tag, "", "stage");
  element.dataset.width = width;
  for (const [role, [address, own, tall]] of Object.entries(images)) {
    const image = add(add(element, "div", "", "layer"), "img");
    Object.assign(image, { loading: "lazy", alt: role, draggable: false, src: address });
    Object.assign(image.style, { width: `${100 * own / width}%`, height: `${100 * tall / height}%` });
  }
  scales.observe(element);
  return element;
}

function panel(parent, className, left, right) {
  const body = add(add(parent, "figure", "", className), "div", "", "sized"), caption = add(body, "figcaption");
  add(caption, "span", left);
  add(caption, "span", right);
  return body;
}

function lack({ verdict, images: { expected, got }, images }, role) {
  if (role in images) return "The run's folder lacks this file.";
  if (role === "difference" && expected && got && `${expected.slice(1)}` !== `${got.slice(1)}`) return "The sizes differ.";
  return LACKS[verdict]?.[role] ?? (role === "difference" && verdict in LACKS ? "Nothing to compare." : "It was not kept.");
}

function slider(parent, size, { title, images: { expected, got } }) {
  const body = panel(parent, "slider", "◂ expected", "got ▸"), both = stage(body, "div", size, { expected, got });
  const range = Object.assign(add(body, "input"), { type: "range", ariaLabel: `How much of the expected picture to show: ${title}` });
  (range.oninput = () => both.style.setProperty("--split", `${range.value}%`))();
  both.onpointerdown = both.onpointermove = event => {
    if (event.type === "pointerdown") both.setPointerCapture(event.pointerId);
    if (!both.hasPointerCapture(event.pointerId)) return;
    const { left, width } = both.getBoundingClientRect();
    range.value = 100 * (event.clientX - left) / width;
    range.oninput();
  };
}

function shaderNames(parent, shaders) {
  const line = add(parent, "div", "Shaders of its test: ", "shaders");
  shaders.slice(0, SHADERS_NAMED).forEach(([name, changed], at) => {
    line.append(at ? ", " : "");
    add(line, "code", name);
    if (changed) add(line, "b", " (changed since the run before)", "mild");
  });
  if (shaders.length <= SHADERS_NAMED) return;
  const rest = add(line, "details");
  add(rest, "summary", `and ${shaders.length - SHADERS_NAMED} more`);
  add(rest, "pre", shaders.slice(SHADERS_NAMED).map(([name]) => name).join("\n"));
}

function card(parent, picture) {
  const home = add(parent, "section", "", picture.tone === "bad" ? "picture wrong" : "picture"), head = add(home, "div");
  add(head, "span", `${picture.verdict} `, picture.tone);
  add(head, "b", picture.title);
  add(head, "span", ` ${picture.status}`, "soft");
  if (picture.message) add(home, "div", picture.message, "message");
  if (picture.shaders.length) shaderNames(home, picture.shaders);
  if (picture.golden) add(add(home, "div", "Golden image: ", "soft"), "code", picture.golden);
  const panels = add(home, "div", "", "panels"), present = Object.values(picture.images).filter(Boolean);
  const size = [1, 2].map(side => Math.max(1, ...present.map(image => image[side])));
  panels.style.setProperty("--shape", size[0] / size[1]);
  for (const role of ["expected", "got", "difference"]) {
    const image = picture.images[role], body = panel(panels, role, role, image ? `${image[1]} × ${image[2]}` : "");
    if (image) stage(body, "a", size, { [role]: image }).href = image[0];
    else add(body, "div", lack(picture, role), "absent");
  }
  if (picture.images.expected && picture.images.got && picture.verdict !== "same") slider(panels, size, picture);
}

function gallery(home, pictures) {
  const controls = add(home, "p", "", "controls"), words = add(controls, "input"), choice = add(controls, "select");
  const label = add(controls, "label"), large = Object.assign(add(label, "input"), { type: "checkbox" });
  const count = add(controls, "span", "", "soft"), cards = add(home, "div"), more = add(add(home, "p"), "button", "Show more");
  label.append(" large");
  Object.assign(words, { type: "search", placeholder: "Name or shader", ariaLabel: "Filter pictures by name or shader" });
  choice.ariaLabel = "Filter pictures by verdict";
  const choices = { "any verdict": () => true };
  if (pictures.some(picture => picture.tone !== "good")) choices["not matching"] = picture => picture.tone !== "good";
  for (const { verdict } of pictures) choices[verdict] ??= picture => picture.verdict === verdict;
  for (const name in choices) add(choice, "option", name).selected = name === "not matching";
  const names = new Map(pictures.map(picture => [picture, [picture.title, ...picture.shaders.map(([name]) => name)].join(" ").toLowerCase()]));
  let matching = [];

  function showPage() {
    for (const picture of matching.slice(cards.children.length, cards.children.length + PICTURES_A_PAGE)) card(cards, picture);
    count.textContent = `${cards.children.length} shown of ${matching.length}`;
    more.hidden = cards.children.length >= matching.length;
  }

  function filter() {
    const wanted = words.value.toLowerCase().split(/\s+/);
    matching = pictures.filter(picture => choices[choice.value](picture) && wanted.every(word => names.get(picture).includes(word)));
    scales.disconnect();
    cards.replaceChildren();
    showPage();
  }
  words.oninput = choice.onchange = filter;
  large.onchange = () => cards.classList.toggle("large", large.checked);
  more.onclick = showPage;
  filter();
}

gallery(document.getElementById("gallery"), JSON.parse(document.getElementById("picture-data").textContent));
