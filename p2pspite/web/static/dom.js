// Describing elements, and changing the page to match. Text only ever goes into text nodes.

/**
 * `key` tells an element from its siblings. `on` has its listeners, `vars` its CSS variables, and
 * `value` what a control holds while nobody is typing in it. The rest are attributes.
 * @typedef {{key?: string, on?: Record<string, (event: any) => void>,
 *   vars?: Record<string, string | number>, value?: string, [name: string]: unknown}} Props
 * @typedef {{tag: string, props: Props, children: (Shape | string)[]}} Shape
 * @typedef {Shape | string | null | undefined | false} Child
 */

const SVG = "http://www.w3.org/2000/svg";
const SPECIAL = new Set(["key", "on", "vars", "value"]);
/** @type {WeakMap<Node, Shape>} */
const drawn = new WeakMap();

/** @param {string} tag @param {Props} props @param {(Child | Child[])[]} children @returns {Shape} */
export function h(tag, props = {}, ...children) {
  return { tag, props, children: present(children.flat()) };
}

/** @param {(string | false | null | undefined)[]} names */
export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

/**
 * Elements that stay are kept, and with them the focus and half-typed text.
 * @param {Element} parent @param {Child[]} children
 */
export function patch(parent, children) {
  const spare = [...parent.childNodes];
  const nodes = present(children).map((child) => {
    const at = spare.findIndex((node) => fits(node, child));
    const node = spare.splice(at, at < 0 ? 0 : 1)[0] ?? create(parent, child);
    update(node, child);
    return node;
  });
  for (const node of spare) node.remove();
  nodes.forEach((node, at) => {
    if (parent.childNodes[at] !== node) parent.insertBefore(node, parent.childNodes[at] ?? null);
  });
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Shape | string)[]} */ (children.filter(Boolean));
}

/** @param {Node} node @param {Shape | string} child */
function fits(node, child) {
  if (typeof child === "string") return node instanceof Text;
  const shape = drawn.get(node);
  return shape?.tag === child.tag && shape.props.key === child.props.key;
}

/** @param {Element} parent @param {Shape | string} child @returns {ChildNode} */
function create(parent, child) {
  if (typeof child === "string") return new Text();
  const isSvg = child.tag === "svg" || parent.namespaceURI === SVG;
  return isSvg ? document.createElementNS(SVG, child.tag) : document.createElement(child.tag);
}

/** @param {Node} node @param {Shape | string} child */
function update(node, child) {
  if (typeof child === "string") {
    if (node.nodeValue !== child) node.nodeValue = child;
    return;
  }
  const element = /** @type {HTMLInputElement} */ (node);
  const before = drawn.get(node)?.props ?? {};
  const { props } = child;
  drawn.set(node, child);
  for (const name of Object.keys({ ...before, ...props })) {
    if (SPECIAL.has(name) || before[name] === props[name]) continue;
    if (props[name] === undefined || props[name] === false) element.removeAttribute(name);
    else element.setAttribute(name, String(props[name]));
  }
  for (const type of Object.keys(props.on ?? {})) element.addEventListener(type, dispatch);
  for (const [name, value] of Object.entries(props.vars ?? {})) {
    element.style.setProperty(`--${name}`, String(value));
  }
  patch(element, child.children);
  if (props.value === undefined || element.value === props.value) return;
  const isTyped = child.tag === "input" && document.activeElement === element;
  if (child.tag === "select" || (!isTyped && before.value !== props.value)) {
    element.value = props.value;
  }
}

/** @param {Event} event */
function dispatch(event) {
  drawn.get(/** @type {Node} */ (event.currentTarget))?.props.on?.[event.type]?.(event);
}
