"""A server whose descriptions are written in each of Python's ways."""

from typing import Annotated

from fastmcp import FastMCP
from pydantic import Field

server = FastMCP("notes")


@server.tool
def count() -> int:
    """Count the notes."""
    return 0


@server.tool
def search(text: str, limit: int = 10) -> str:
    """
    Search the notes.

    Use it when the user
    names a topic.

    Args:
        text (str): The words
            to look for
        limit: How many to return

    Returns:
        The notes.
    """
    return text[:limit]


@server.tool
def read(name: str) -> str:
    r'''Read a note, such as notes\today.

    Parameters
    ----------
    name : str
        The note's name
    '''
    return name


@server.tool
def tag(label: str) -> str:
    """Tag the last note.

    :param label: The tag to add
    """
    return label


@server.tool(
    description="List the notes, "
    'newest first.'
)
def recent(folder: Annotated[str, Field(description="A folder's name")]) -> str:
    return folder


server.run(show_banner=False)
