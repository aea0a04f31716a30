"""One visitor's tables. Each is kept, and listed, until it or its last analysis is deleted."""

import filecmp
import shutil
import time
from dataclasses import dataclass
from typing import IO
from urllib.parse import urlsplit

from core.errors import InputError
from core.runs import examples
from core.runs.analyses import NotFoundError
from core.runs.store import new_id, writing
from core.runs.visitor import MAX_NAME, MINE, Visitor
from core.tables.limits import check_size

_UPLOADS = f"""
SELECT id, name, size, created,
       (SELECT address FROM addresses WHERE upload = uploads.id ORDER BY rowid DESC) AS address,
       (SELECT count(*) FROM analyses WHERE upload = uploads.id) AS analyses
FROM uploads WHERE {MINE}
"""


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    size: int
    created: float = 0
    address: str | None = None
    """The path at which it was last open, which holds the visitor's corrections."""
    analyses: int = 0
    """How many were made from it."""


@dataclass(frozen=True)
class Uploads:
    visitor: Visitor

    def add(self, name: str, content: IO[bytes], size: int | None = None) -> Upload:
        """Keep a file, once however often it comes. One short of its stated `size` is refused."""
        store, key = self.visitor.store, new_id()
        path = store.uploads / key
        with writing(path) as file:
            shutil.copyfileobj(content, file)
            upload = Upload(key, name[-MAX_NAME:] or "table", file.tell(), time.time())
            check_size(upload.size)
            if size is not None and upload.size < size:
                raise InputError("Only a part of the file arrived. Send it again.")
        values, recorded = self.visitor.values(**vars(upload)), False
        try:
            with store.transaction() as records:
                for row in records.execute(f"{_UPLOADS} AND name = :name AND size = :size", values):
                    twin = store.uploads / row["id"]
                    if twin.exists() and filecmp.cmp(twin, path, shallow=False):
                        return Upload(**row)
                records.execute(
                    "INSERT INTO uploads VALUES (:id, :owner, :local, :name, :size, :created)",
                    values,
                )
                self.visitor.check_room(records)
            recorded = True
        finally:
            if not recorded:
                path.unlink()
        return upload

    def listed(self) -> list[Upload]:
        """The newest first."""
        rows = self.visitor.store.query(f"{_UPLOADS} ORDER BY created DESC", self.visitor.values())
        return [Upload(**row) for row in rows]

    def own(self, key: str) -> Upload:
        """As it is listed, even if a kill in the midst of a deletion has taken its file."""
        for row in self.visitor.store.query(
            f"{_UPLOADS} AND id = :id", self.visitor.values(id=key)
        ):
            return Upload(**row)
        raise _not_here()

    def get(self, key: str) -> Upload:
        """One that can be read: the visitor's own, or an example's."""
        if key in examples.TABLES:
            return Upload(key, examples.table_name(key), len(examples.table_content(key)))
        upload = self.own(key)
        if not (self.visitor.store.uploads / key).exists():
            raise _not_here()
        return upload

    def content(self, key: str) -> bytes:
        if key in examples.TABLES:
            return examples.table_content(key)
        return (self.visitor.store.uploads / self.get(key).id).read_bytes()

    def bookmark(self, key: str, address: str) -> None:
        """Note where the table is open. An example is nobody's, so nothing is noted of it."""
        self.visitor.store.query(
            "REPLACE INTO addresses"
            f" SELECT id, :page, :address FROM uploads WHERE id = :id AND {MINE}",
            self.visitor.values(id=key, page=urlsplit(address).path, address=address),
        )

    def bookmarked(self, key: str, page: str) -> str:
        """The address at which the table was last open on the page of this path, or empty."""
        statement = "SELECT address FROM addresses WHERE upload = ? AND page = ?"
        rows = self.visitor.store.query(statement, (self.get(key).id, page))
        return rows[0]["address"] if rows else ""

    def discard(self, key: str) -> None:
        """Remove a file that is of no more use, unless it was opened or analysed before."""
        if not self.get(key).address:
            self.visitor.store.discard(upload=key)

    def delete(self, key: str) -> None:
        """Remove a table and the analyses that were made from it, which hold its answers."""
        store = self.visitor.store
        made = store.query("SELECT id FROM analyses WHERE upload = ?", (self.own(key).id,))
        store.discard(analyses=[row["id"] for row in made], upload=key)


def _not_here() -> NotFoundError:
    return NotFoundError(
        "This table is not here: it was deleted, or another browser uploaded it. Upload it again."
    )
