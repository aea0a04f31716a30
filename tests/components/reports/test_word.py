import io

import docx
import numpy as np
import pandas as pd
from PIL import Image

from components.document import Document, Finding, Plot, Section, Table, Text
from components.figure import plot_text
from components.plot_parts import row_axis
from components.reports import html, word
from components.reports.pictures import picture

AWKWARD = "a\x0b$x^$ <b>&_"


def bars():
    trace = {"type": "bar", "orientation": "h", "x": [1, 0.25], "y": [0, 1], "width": 0.6}
    layout = {"yaxis": row_axis([plot_text(AWKWARD.replace("\x0b", "")), "b"])}
    return {"data": [trace | {"marker": {"color": "rgba(255,0,0,1)"}}], "layout": layout}


def paper():
    frame = pd.DataFrame({"Item": [AWKWARD, "b-0.5"], "Loading": [0.5, -0.25], "M": [0.5, np.nan]})
    blocks = [
        Text(AWKWARD),
        Table("items", "Items", frame, "A note.", digits=2, bounded=["Loading"]),
        Table("scores", "Scores", pd.DataFrame({"id": ["P-0417"]}), personal=True),
        Plot("Bars", bars),
        Plot("Dots of persons", bars, personal=True),
    ]
    finding = Finding("Items", "One is weak.", "warning", "items")
    chapters = [Section("results", "Results", lambda: blocks)]
    return Document("The verdict.", [], "", findings=[finding], paper=chapters)


def test_a_paper_has_editable_tables_in_apa_style_and_no_person():
    file = docx.Document(io.BytesIO(word.report(AWKWARD, "Check", paper())))
    (table,) = file.tables
    assert [[cell.text for cell in row.cells] for row in table.rows] == [
        ["Item", "Loading", "M"],
        ["a$x^$ <b>&_", ".50", "0.50"],
        ["b-0.5", "−.25", ""],
    ]
    texts = [paragraph.text for paragraph in file.paragraphs]
    assert {"Items. One is weak.", "Table 1\nItems", "Note. A note.", "Figure 1\nBars"} < {*texts}
    assert len(file.inline_shapes) == 1


def test_the_html_report_is_the_same_paper():
    report = html.report("name", "Check", paper()).decode()
    assert "One is weak." in report and "−.25" in report
    assert "P-0417" not in report and "Dots of persons" not in report


def test_a_picture_keeps_the_figures_order_and_proportions():
    pixels = np.array(Image.open(io.BytesIO(picture(bars()))).convert("RGB"))
    lengths = (pixels == (255, 0, 0)).all(axis=2).sum(axis=1)
    upper, lower = lengths[lengths > 0][[5, -5]]
    assert abs(upper / lower - 4) < 0.1
