"""A FastMCP server for the interop tests: stdio, or HTTP on the given loopback port."""

import sys

from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from pydantic import BaseModel

server = FastMCP("shelf")


class Book(BaseModel):
    id: int
    title: str


@server.tool(annotations={"readOnlyHint": True})
def get_book(book_id: int) -> Book:
    """Get a book by its id."""
    if book_id < 0:
        raise ToolError("no such book")
    return Book(id=book_id, title="Ångström")


@server.tool(annotations={"readOnlyHint": True})
def list_titles() -> list[str]:
    """List all titles."""
    return ["a", "b"]


@server.resource("books://{book_id}")
def book_text(book_id: str) -> str:
    return f"text of {book_id}"


@server.prompt
def review(title: str) -> str:
    return f"Review {title}"


if len(sys.argv) > 1:
    server.run(transport="http", host="127.0.0.1", port=int(sys.argv[1]), show_banner=False)
else:
    server.run(show_banner=False)
