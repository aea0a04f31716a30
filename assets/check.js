// The cells of the items' grid under Try it. React sets every name as text.
(function () {
  const cells = (window.dashAgGridComponentFunctions = window.dashAgGridComponentFunctions || {});
  const element = (...parts) => window.React.createElement(...parts);

  cells.CheckTick = ({ data, value, setValue, colDef, eGridCell }) => {
    if (typeof value !== "boolean") return null;
    cells.onPress(eGridCell, () => setValue(!value));
    const label = `${colDef.field === "use" ? "Use" : "Reverse"} ${data.name}`;
    const onChange = () => setValue(!value);
    return element("input", { type: "checkbox", checked: value, tabIndex: -1, "aria-label": label, onChange });
  };

  cells.CheckTrait = ({ data, value, setValue, traits, eGridCell }) => {
    if (!value) return null;
    cells.onPress(eGridCell, (cell) => cell.querySelector("select").showPicker());
    const onChange = (event) => setValue(event.target.value);
    const settings = { value, tabIndex: -1, className: "data-role", "aria-label": `Trait of ${data.name}`, onChange };
    return element("select", settings, traits.map((key) => element("option", { key, value: key }, key)));
  };
})();
