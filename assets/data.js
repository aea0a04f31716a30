// The cells of the column grid on /data. React sets every name as text.
(function () {
  const cells = (window.dashAgGridComponentFunctions = window.dashAgGridComponentFunctions || {});
  const element = (...parts) => window.React.createElement(...parts);

  cells.ColumnName = ({ data }) =>
    element("span", { title: data.label || data.name }, data.name, " ", element("small", null, data.label));

  cells.Reason = ({ value }) => element("small", { title: value }, value);

  // The grid keeps the keyboard's focus on the cell, so its control is worked from there.
  function onPress(cell, act) {
    cell.onkeydown = (event) => {
      if (event.target === cell && [" ", "Enter"].includes(event.key)) act(cell);
    };
  }
  cells.onPress = onPress;

  cells.ColumnRole = ({ data, value, setValue, roles, eGridCell }) => {
    onPress(eGridCell, (cell) => cell.querySelector("select").showPicker());
    const settings = {
      value,
      tabIndex: -1,
      className: `data-role data-role-${value.split(" ")[0].toLowerCase()}`,
      "aria-label": `Role of ${data.name}`,
      onChange: (event) => setValue(event.target.value),
    };
    return element("select", settings, roles.map((key) => element("option", { key }, key)));
  };

  cells.Histogram = ({ data }) => {
    if (!data.bars || data.remark) return element("small", null, data.remark);
    const tallest = Math.max(...data.bars, 1);
    const bar = (count, key) =>
      element("i", { key, title: count, style: { height: count ? `${6 + (94 * count) / tallest}%` : 0 } });
    const label = `Counts from ${data.low} to ${data.high}: ${data.bars.join(", ")}`;
    return element("span", { className: "data-bars", role: "img", "aria-label": label }, data.bars.map(bar));
  };

  cells.Reversed = ({ data, value, setValue, eGridCell }) => {
    onPress(eGridCell, () => data.bars && setValue(!value));
    return data.bars
      ? element("input", {
          type: "checkbox",
          checked: Boolean(value),
          tabIndex: -1,
          "aria-label": `Reverse ${data.name}`,
          onChange: () => setValue(!value),
        })
      : null;
  };
})();
