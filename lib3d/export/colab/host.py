"""Where a teacher will put the folder, from the address that they paste."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from lib3d.export.notebooks import LessonError

EXAMPLE = "https://github.com/USER/REPOSITORY/tree/main/FOLDER"
RAW = "raw.githubusercontent.com"
GITHUB = {  # Each finds the repository, and then the branch with the folder.
    "github.com": r"/([^/]+/[^/]+?)(?:\.git)?(?:/(?:tree|blob|raw)/(?:refs/\w+/)?(.+))?",
    RAW: r"/([^/]+/[^/]+)/(?:refs/\w+/)?(.+)",
}
# On other forges, these mark the page for a folder. Its files have "raw" in their place.
GITLAB = "/-/tree/"  # on any host
FORGES = {"gitlab.com": GITLAB, "codeberg.org": "/src/", "bitbucket.org": "/src/"}
# A folder there is a page to look at, and its files have addresses of their own.
SHARING = (
    r"(?:(?:drive|docs|colab\.research)\.google|gist\.github|dropbox|.*\.sharepoint|.*\.box)\.com"
    r"|.*\.instructure\.com|onedrive\.live\.com|1drv\.ms"
)


@dataclass(frozen=True)
class Host:
    """A file's name follows `files` to fetch it, or `colab` to open it, which needs GitHub."""

    files: str
    colab: str = ""

    @classmethod
    def at(cls, url: str) -> "Host":
        """The folder that `url` means. A LessonError says why it will not do."""
        if not url.strip():
            raise LessonError(
                f"--to colab needs --url, to say where you will put the folder, as in {EXAMPLE}"
            )
        try:
            return cls._read(url.strip())
        except ValueError as error:
            raise LessonError(f"--url will not do: {error}. Give one like {EXAMPLE}") from None

    @classmethod
    def _read(cls, url: str) -> "Host":
        parts = urlsplit(re.sub(r"^(?:git@|www\.)?github\.com[:/]", "https://github.com/", url))
        site = (parts.hostname or "").removeprefix("www.")
        path = quote(unquote(parts.path)).rstrip("/")
        if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", site):
            raise ValueError("it has to start with https:// and the name of a host")
        if parts.username is not None:
            raise ValueError("it has a user's name or password, which every student would get")
        if parts.port == 0:  # To read it is to check it.
            raise ValueError("its port is 0")
        needs_query = parts.query and site not in GITHUB and GITLAB not in path
        if needs_query or re.fullmatch(SHARING, site):
            raise ValueError("Colab could not fetch a file by adding its name to that address")
        if re.search(r"\.(?:ipynb|whl|html?|md|zip)$", path):
            raise ValueError("it names a file, and not the folder")
        if site not in GITHUB:
            page = FORGES.get(site, GITLAB)
            path = path.replace(page, re.sub("[a-z]+", "raw", page), 1)
            if site in FORGES and "/raw/" not in path:
                raise ValueError("it names no branch: open the folder there, and copy that address")
            return cls(f"{parts.scheme}://{parts.netloc}{path}/")
        if not (found := re.fullmatch(GITHUB[site], path)):
            raise ValueError("it is neither a repository, nor a branch or a folder in one")
        repository, place = found[1], found[2] or "HEAD"
        return cls(
            f"https://{RAW}/{repository}/{place}/",
            f"https://colab.research.google.com/github/{repository}/blob/{place}/",
        )

    def link(self, address: str) -> str:
        """Where a link to something in the folder leads."""
        is_notebook = address.partition("#")[0].endswith(".ipynb")
        return (self.colab if is_notebook and self.colab else self.files) + address
