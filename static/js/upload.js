// Refuses too much before it is sent, and shows that a long upload is under way.

const form = document.getElementById("upload");
const files = form.elements.call_files;
const MAX_FILES = 100;

files.addEventListener("change", () => {
  const limit = Number(files.dataset.maxMegabytes);
  const megabytes = [...files.files].reduce((sum, file) => sum + file.size, 0) / 1e6;
  const isTooMuch = megabytes > limit || files.files.length > MAX_FILES;
  files.setCustomValidity(
    isTooMuch ? `Choose up to ${MAX_FILES} files and ${limit} MB at a time, or use callqa import_calls.` : "",
  );
  files.reportValidity();
});

const showSending = (isSending) => {
  form.querySelector("button").disabled = isSending;
  form.querySelector("progress").hidden = !isSending;
};
form.addEventListener("submit", () => showSending(true));
window.addEventListener("pageshow", () => showSending(false));
