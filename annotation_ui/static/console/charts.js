// Draws each <canvas data-chart> from the JSON that it names.
"use strict";
Chart.defaults.font.family = "Inter, system-ui, sans-serif";
Chart.defaults.color = "#565e6b";
Chart.defaults.animation = false;

const FORMATS = {
  count: (value) => value.toLocaleString("en"),
  percent: (value) => `${+(100 * value).toFixed(1)}%`,
  decimal: (value) => `${+value.toFixed(3)}`,
};

function clock(span) {
  const parts = span > 172800 ? { month: "short", day: "numeric" } : { hour: "2-digit", minute: "2-digit" };
  if (span < 600) parts.second = "2-digit";
  return (seconds) => new Date(seconds * 1000).toLocaleString([], parts);
}

function drawChart(canvas) {
  const { kind, labels, series, unit, axis } = JSON.parse(document.getElementById(canvas.dataset.chart).textContent);
  const lines = kind === "line" || kind === "time";
  const sideways = kind === "row" || kind === "stack";
  const format = FORMATS[unit];
  const values = { beginAtZero: true, stacked: kind === "stack", border: { display: false }, grid: { color: "#eceef1" } };
  values.ticks = { callback: format, maxTicksLimit: 6, precision: unit === "count" ? 0 : undefined };
  if (kind === "stack") values.max = 1;
  const names = { stacked: kind === "stack", grid: { display: false } };
  if (lines) Object.assign(names, { type: "linear", bounds: kind === "time" ? "data" : "ticks", ticks: { maxTicksLimit: 6, maxRotation: 0 } });
  if (kind === "time") names.ticks.callback = clock(labels.at(-1) - labels[0]);
  if (typeof labels[0] === "number" && kind !== "time") {
    names.title = { display: true, text: axis };
    names.ticks = { ...names.ticks, maxRotation: 0 };
  }
  if (sideways) names.ticks = { autoSkip: false };
  if (kind === "row") canvas.parentNode.style.height = `${4.5 + labels.length * (0.7 + 0.65 * series.length)}rem`;
  const callbacks = { label: (item) => `${item.dataset.label}: ${format(item.raw)}` };
  if (kind === "time") callbacks.title = ([item]) => new Date(item.parsed.x * 1000).toLocaleString();

  new Chart(canvas, {
    type: lines ? "line" : "bar",
    data: {
      labels,
      datasets: series.map(({ name, values: data, colour, dashed }) => ({
        label: name,
        data,
        backgroundColor: dashed ? "#fff" : colour,
        borderColor: colour,
        borderWidth: lines ? 2 : 0,
        borderDash: dashed ? [5, 4] : [],
        pointRadius: labels.length > 12 ? 0 : 2,
        maxBarThickness: 42,
      })),
    },
    options: {
      maintainAspectRatio: false,
      indexAxis: sideways ? "y" : "x",
      interaction: { mode: "index", intersect: false, axis: sideways ? "y" : "x" },
      scales: sideways ? { x: values, y: names } : { x: names, y: values },
      plugins: {
        legend: { display: series.length > 1, position: "bottom", labels: { boxWidth: 12, boxHeight: 12 } },
        tooltip: { callbacks },
      },
    },
  });
}
const drawCharts = () => document.querySelectorAll("canvas[data-chart]").forEach(drawChart);
drawCharts();
