// A form of words and files: picked, dropped or pasted.

import { element, legible } from "./dom.js";

/** `send` gets the filled fields and the files. What was written stays in place if it fails. */
export function setUpWriter(form, { send, sendsOn, whileSending = "" }) {
  const [words, picker, chips, said, submit] =
    ["textarea", "[type=file]", ".chips", ".said", "[type=submit]"].map((selector) => form.querySelector(selector));
  let files = [];

  function hold(chosen) {
    files = chosen;
    chips.replaceChildren(...files.map((file) => element("li", {},
      element("span.line", {}, legible(file.name)),
      element("button.plain", { type: "button", ariaLabel: `Remove ${file.name}`, onclick: () => hold(files.filter((other) => other !== file)) }, "×"),
    )));
  }

  function say(text, isBad = false) {
    said.textContent = text;
    said.classList.toggle("bad", isBad);
  }

  form.querySelector(".attach").onclick = () => picker.click();
  picker.onchange = () => {
    hold([...files, ...picker.files]);
    picker.value = "";
  };
  form.ondragover = form.ondragleave = form.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dropping", event.type === "dragover");
    if (event.type !== "drop") return;
    const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    if (hasFolder) say("A folder cannot be added here; add its files, or an archive of it.", true);
    else hold([...files, ...event.dataTransfer.files]);
  };
  words.onpaste = ({ clipboardData }) => {
    if (!clipboardData.getData("text/plain")) hold([...files, ...clipboardData.files]);
  };
  words.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !sendsOn(event)) return;
    event.preventDefault();
    submit.click();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    say(whileSending);
    try {
      await send(Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== "")), files);
      words.value = "";
      hold([]);
      say("");
    } catch (error) {
      say(error.message, true);
    }
    submit.disabled = false;
  };
}
