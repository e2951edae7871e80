const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

// Swagger UI has a dark theme of its own, behind this class.
function followTheme() {
  const theme = root.dataset.theme ?? (systemIsDark.matches ? "dark" : "light");
  root.classList.toggle("dark-mode", theme === "dark");
}
followTheme();
systemIsDark.addEventListener("change", followTheme);
new MutationObserver(followTheme).observe(root, { attributeFilter: ["data-theme"] });

const reference = document.getElementById("reference");
SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
  validatorUrl: null,
});
