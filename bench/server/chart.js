const WIDTH = 760;
const LEFT = 130;
const ROW = 24;
/** The bars' axis is logarithmic, from 10 µs to 100 ms. */
const x = (microseconds) => LEFT + ((WIDTH - LEFT - 40) * (Math.log10(microseconds) - 1)) / 4;

/** An SVG bar chart of `{ title: [[contender, microseconds]] }`. */
export function chart(groups) {
  const marks = [];
  let y = 44;
  for (const [title, rows] of Object.entries(groups)) {
    marks.push(`<text x="12" y="${(y += ROW)}" font-weight="bold">${title}</text>`);
    for (const [name, cpu] of rows) {
      y += ROW;
      const end = x(cpu).toFixed(1);
      marks.push(
        `<text x="${LEFT - 8}" y="${y}" text-anchor="end">${name}</text>`,
        `<path d="M${LEFT} ${y - 5}H${end}" stroke-width="16" stroke="${name === "ours" ? "#0969da" : "#afb8c1"}"/>`,
        `<text x="${end}" dx="6" y="${y}">${Math.round(cpu).toLocaleString("en")}</text>`,
      );
    }
    y += 8;
  }
  const ticks = [10, 100, 1000, 10_000, 100_000].map(
    (tick) =>
      `<path d="M${x(tick)} 50V${y + 4}" stroke="#eaeef2"/><text x="${x(tick)}" y="${y + 20}" text-anchor="middle" fill="#57606a">${tick.toLocaleString("en")}</text>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y + 32}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="28" font-size="16" font-weight="bold">Server CPU per read call, in microseconds (log scale, lower is better)</text>
${[...ticks, ...marks].join("\n")}
</svg>
`;
}
