// Sending files, picked or dropped anywhere on a page that has a drop zone.
(() => {
  const part = (id) => document.getElementById(id);

  // Cohortlens refuses in plain text. A proxy in front of it answers with a page of its own.
  function refusal(request) {
    if (request.getResponseHeader("Content-Type")?.startsWith("text/plain")) return request.responseText;
    if (request.status === 413) return "That is larger than this server takes. Export fewer students or items.";
    return "The file could not be stored, because Cohortlens is not answering. Try again in a minute.";
  }

  function send(files) {
    const zone = part("drop-zone");
    if (!zone || !files.length || zone.classList.contains("sending")) return;
    const [picker, bar, message] = ["file-picker", "upload-progress", "upload-message"].map(part);
    const show = (sending, text) => {
      zone.classList.toggle("sending", sending);
      bar.hidden = !sending;
      message.textContent = text;
    };
    if (files.reduce((sum, file) => sum + file.size, 0) > Number(picker.dataset.limit)) {
      return show(false, picker.dataset.tooLarge);
    }

    const form = new FormData();
    form.append("class", zone.dataset.class);
    files.forEach((file) => form.append("file", file));
    const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
    request.upload.onprogress = (event) => (bar.value = event.loaded / event.total);
    request.upload.onload = () => bar.removeAttribute("value");
    request.onerror = () =>
      show(false, "The file could not be sent. Check that it is a file, not a folder, and that Cohortlens is running.");
    request.onload = () => {
      if (request.status === 401) return location.reload();
      const answer = request.status === 200 ? JSON.parse(request.responseText) : { problem: refusal(request) };
      show(false, answer.problem ?? "");
      if (answer.address) dash_clientside.cohortlens.open(answer.address);
    };
    bar.value = 0;
    show(true, "");
    request.open("POST", picker.dataset.address);
    request.send(form);
  }

  document.addEventListener("click", (event) => {
    if (event.target.closest("#drop-zone")) part("file-picker").click();
  });

  document.addEventListener("change", ({ target }) => {
    if (target.id !== "file-picker") return;
    send([...target.files]);
    target.value = "";
  });

  // Left alone, the browser would leave the page to open the dropped file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      part("drop-zone")?.classList.toggle("over", type === "dragover");
      if (type === "drop") send([...event.dataTransfer.files]);
    });
  }
})();
