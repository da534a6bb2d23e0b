const gallery = JSON.parse(document.getElementById("gallery").textContent);
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const facetChoice = document.getElementById("facet");
const results = new Map();

function rows({ columns, data }) {
  return data.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));
}

async function draw(element) {
  const scheme = darkScheme.matches ? "dark" : "light";
  const wanted = element.dataset.drawing + scheme;
  if (element.dataset.drawn === wanted) return;
  element.dataset.drawn = wanted;
  const { spec, data } = gallery.drawings[element.dataset.drawing][scheme];
  const datasets = Object.fromEntries(
    Object.entries(data).map(([name, index]) => [name, rows(gallery.datasets[index])]),
  );
  results.get(element)?.finalize();
  const options = { actions: false, renderer: "svg", tooltip: { theme: scheme } };
  results.set(element, await vegaEmbed(element, { ...spec, datasets }, options));
}

// A hidden chart has no width to fill, so each is drawn when its task is shown.
function refresh() {
  for (const section of document.querySelectorAll("[data-facet]")) {
    section.hidden = section.dataset.facet !== facetChoice.value;
  }
  document.querySelectorAll("section:not([hidden]) .chart").forEach(draw);
}

for (const choice of document.querySelectorAll(".alternative")) {
  choice.addEventListener("change", () => {
    choice.closest("figure").querySelector(".chart").dataset.drawing = choice.value;
    refresh();
  });
}
facetChoice?.addEventListener("change", refresh);
darkScheme.addEventListener("change", refresh);
refresh();
