// Back goes to the last view.
addEventListener("popstate", () => emitEvent("back", new URLSearchParams(location.search).get("view")));

// A file that is dropped anywhere goes to the drop zone in sight.
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  dropInSight(event.dataTransfer.files);
});

function dropInSight(files) {
  const input = [...document.querySelectorAll(".drop")].find((each) => each.checkVisibility())?.querySelector("input");
  if (input) Object.assign(input, { files }).dispatchEvent(new Event("change"));
}

// A browser takes many seconds to edit a long text, so that never enters its field: it is sent as a file.
function sendIfLong(event, name) {
  const { value, selectionStart, selectionEnd } = event.target;
  const text = value.slice(0, selectionStart) + (event.data ?? "") + value.slice(selectionEnd);
  if (text.length < 20000 && text.split("\n").length < 500) return;
  event.preventDefault();
  const sent = new DataTransfer();
  sent.items.add(new File([text], name));
  dropInSight(sent.files);
}

// The browser empties the field itself, so that a quick typist's next roll is not lost.
function takeText({ target }) {
  const text = target.value;
  Object.assign(target, { value: "" }).dispatchEvent(new Event("input"));
  return text;
}

// A studio that hangs looks alive for some seconds, so the page names each roll that it has not confirmed.
const unconfirmed = [];
let lateTimer;
const nameUnconfirmed = () => (document.body.dataset.unconfirmed = unconfirmed.join(", "));

function awaited(roll) {
  unconfirmed.push(roll);
  if (unconfirmed.length === 1) lateTimer = setTimeout(nameUnconfirmed, 1000);
  if (document.body.dataset.unconfirmed) nameUnconfirmed();
  return roll;
}

function confirmed() {
  unconfirmed.shift();
  if (!unconfirmed.length) clearTimeout(lateTimer);
  if (document.body.dataset.unconfirmed) nameUnconfirmed();
}
