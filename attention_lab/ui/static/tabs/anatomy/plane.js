/** A square of graph paper with arrows from its middle, whose tips can be dragged or moved by the arrow keys. */
import { clamped, range } from "../../core/arrays.js";
import { fixed } from "../../core/format.js";
import { say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { ARROWS } from "../../widgets/heatmap/pointer.js";

/** The largest coordinate. */
export const REACH = 3;
/** One unit, in the picture's pixels. */
const UNIT = 46;
const HALF = (REACH + 0.6) * UNIT;

/** @param {number[]} point */
export const onPaper = ([x, y]) => [x * UNIT, -y * UNIT];

/** @param {number[]} point */
export const written = (point) => `(${point.map((each) => fixed(each, 1)).join(", ")})`;

/** Tenths keep the printed arithmetic exact. @param {number[]} point */
const snapped = (point) => point.map((each) => clamped(Math.round(10 * each) / 10, -REACH, REACH));

/** @param {{to: number[], label: string, name: string, style: string, onMove?: (to: number[]) => void}} props */
export function Arrow({ to, label, name, style, onMove }) {
  const [x, y] = onPaper(to);
  const length = Math.hypot(x, y);
  const [dx, dy] = length ? [x / length, y / length] : [0, -1];
  const base = [x - 13 * dx, y - 13 * dy];

  /** @param {PointerEvent & {currentTarget: SVGCircleElement}} event */
  function drag({ currentTarget: tip, pointerId, clientX, clientY, type }) {
    if (type === "pointerdown") return tip.setPointerCapture(pointerId);
    if (!tip.hasPointerCapture(pointerId)) return;
    const at = new DOMPoint(clientX, clientY).matrixTransform(tip.getScreenCTM()?.inverse());
    onMove?.(snapped([at.x / UNIT, -at.y / UNIT]));
  }

  /** @param {KeyboardEvent} event */
  function nudge(event) {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const [down, across] = ARROWS[event.key].map((sign) => sign * (event.shiftKey ? 0.5 : 0.1));
    onMove?.(snapped([to[0] + across, to[1] - down]));
  }

  const tip = html`<circle class="tip" cx=${x} cy=${y} r="14" tabindex="0" role="application"
    aria-roledescription=${say("arrows.draggable")} aria-label="${name} ${written(to)}"
    onPointerDown=${drag} onPointerMove=${drag} onKeyDown=${nudge} />`;
  const edge = HALF - 4.5 * label.length - 4;
  return html`<g class="arrow ${style}">
    ${length > 13 && html`<path d="M0 0L${base}" />`}
    <polygon points="${x},${y} ${base[0] - 6 * dy},${base[1] + 6 * dx} ${base[0] + 6 * dy},${base[1] - 6 * dx}" />
    <text x=${clamped(x, -edge, edge)} y=${clamped(y + (dy > 0 ? 30 : -20), 14 - HALF, HALF - 4)}>${label}</text>
    ${onMove && tip}
  </g>`;
}

/** @param {{name: string, note: string, children: unknown}} props */
export function Plane({ name, note, children }) {
  const lines = range(2 * REACH + 1).map((index) => (index - REACH) * UNIT);
  /** @param {number} at */
  const cross = (at) => `M${at} ${-REACH * UNIT}V${REACH * UNIT}M${-REACH * UNIT} ${at}H${REACH * UNIT}`;
  // Browsers heed touch-action only on the <svg> itself, which would keep a finger on the paper from scrolling.
  const hold = (/** @type {TouchEvent & {target: Element}} */ event) =>
    event.target.matches(".tip") && event.preventDefault();
  return html`
    <div class="part">
      <h3>${name}</h3>
      <svg class="plane" viewBox="${-HALF} ${-HALF} ${2 * HALF} ${2 * HALF}" role="group" aria-label=${name} onTouchStart=${hold}>
        <path class="ruling" d=${lines.map(cross).join("")} /><path class="axes" d=${cross(0)} />${children}
      </svg>
      <p class="note">${note}</p>
    </div>`;
}
