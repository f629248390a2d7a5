// Data maps and correlation matrices.
"use strict";
const dataOf = (id) => JSON.parse(document.getElementById(id).textContent);

async function showPainting(url) {
  const page = new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
  const picked = document.getElementById("picked");
  const link = Object.assign(document.createElement("a"), { href: url, textContent: picked.dataset.link });
  picked.replaceChildren(page.querySelector("#live .columns"), link);
  picked.hidden = false;
  picked.querySelectorAll("canvas").forEach(drawChart);
  picked.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

function drawMap(canvas) {
  const points = dataOf(canvas.dataset.map).map(([painting, x, y, agreement]) => ({ painting, x, y, agreement }));
  const bands = [
    ["Agreement under 50%", 0, 0.5, "#d55e00", "triangle"],
    ["50% to 79%", 0.5, 0.8, "#999999", "rect"],
    ["80% or more", 0.8, 2, "#0072b2", "circle"],
  ];
  const title = (text) => ({ display: true, text });
  new Chart(canvas, {
    type: "scatter",
    data: {
      datasets: bands.map(([label, from, to, colour, pointStyle]) => ({
        label,
        pointStyle,
        data: points.filter(({ agreement }) => agreement >= from && agreement < to),
        backgroundColor: `${colour}b0`,
        borderWidth: 0,
        pointHitRadius: 4,
      })),
    },
    options: {
      maintainAspectRatio: false,
      scales: { x: { title: title("Variability"), min: 0 }, y: { title: title("Confidence"), min: 0, max: 1 } },
      plugins: { legend: { position: "bottom", labels: { usePointStyle: true, boxHeight: 7 } } },
      onClick: (event, [hit]) => hit && showPainting(`${canvas.dataset.url}${hit.element.$context.raw.painting}/`),
    },
  });
}

function drawMatrix(canvas) {
  const { labels, values } = dataOf(canvas.dataset.matrix);
  const colour = (r) => `rgb(${(r > 0 ? [213, 94, 0] : [0, 114, 178]).map((end) => 255 + (end - 255) * Math.abs(r))})`;
  const axis = { type: "category", labels, offset: true, grid: { display: false }, ticks: { autoSkip: false, font: { size: 8 }, padding: 0 } };
  new Chart(canvas, {
    type: "scatter",
    data: {
      datasets: [
        {
          data: values.flatMap((row, y) => row.map((value, x) => ({ x: labels[x], y: labels[y], value }))),
          pointStyle: "rect",
          borderWidth: 0,
          backgroundColor: ({ raw }) => raw && colour(raw.value),
          pointRadius: ({ chart }) => (0.72 * Math.max(chart.chartArea?.width ?? 0, chart.chartArea?.height ?? 0)) / labels.length,
        },
      ],
    },
    options: {
      maintainAspectRatio: false,
      scales: { x: { ...axis, ticks: { ...axis.ticks, minRotation: 90, maxRotation: 90 } }, y: axis },
      plugins: { legend: { display: false }, tooltip: { callbacks: { title: () => "", label: ({ raw }) => `${raw.x} and ${raw.y}: ${raw.value}` } } },
    },
  });
}

function drawAnalyses() {
  document.querySelectorAll("canvas[data-map]").forEach(drawMap);
  document.querySelectorAll("canvas[data-matrix]").forEach(drawMatrix);
}
drawAnalyses();
document.addEventListener("live", drawAnalyses);
