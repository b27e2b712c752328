// How a run's state reads, wherever it is shown.

import { setText } from "./dom.js";

const WORDS = {
  running: "Running", paused: "Paused", taken_over: "Taken over", asking: "Needs you",
  succeeded: "Succeeded", failed: "Failed", stopped: "Stopped", error: "Error",
};

export function showState(node, row) {
  const state = row.hold ?? (row.questions.length ? "asking" : row.status);
  node.className = `state ${state}`;
  setText(node, WORDS[state] ?? state);
}

export const titleOf = (row) => row.task || "A desktop session";

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function ago(started) {
  const minutes = Math.floor((Date.now() / 1000 - started) / 60);
  if (!started) return "";
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(started * 1000).toLocaleDateString(undefined, { day: "numeric", month: "short" });
}
