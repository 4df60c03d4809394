"""The settings file, validated once. Secrets come from the environment or the key file."""

import os
import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from chatvane import schedule
from chatvane.errors import ChatvaneError

DEFAULT_FILE = Path("config.toml")


@lru_cache  # Listing the zones reads 600 files, and settings are validated for every answer.
def known_zone(name: str) -> str:
    """The zone's name as the time zone database spells it."""
    if name == "UTC":
        return name
    spellings = {zone.casefold(): zone for zone in available_timezones()}
    if (known := spellings.get(name.strip().replace(" ", "_").casefold())) is None:
        raise ValueError(f"{name!r} is not a time zone; use a name such as Europe/Berlin")
    return known


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    return folder / path.expanduser()


def _id_text(value: object) -> object:
    return str(value) if type(value) is int else value


Id = Annotated[str, BeforeValidator(_id_text), Field(pattern=r"^\d{1,20}$")]
Zone = Annotated[str, AfterValidator(known_zone)]
LocalPath = Annotated[Path, AfterValidator(_beside_config)]
Sensitivity = Literal["low", "normal", "high"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Server(Section):
    """One server's settings. What `/setup` stores overrides the file, key by key."""

    channels: tuple[Id, ...] = ()
    staff_channel: Id | None = None
    alert_role: Id | None = None
    timezone: Zone = "UTC"
    digest: Annotated[str, AfterValidator(schedule.valid)] = "daily 09:00"
    sensitivity: Sensitivity = "normal"
    retention_days: int = Field(default=180, ge=1)
    import_retention_days: int | None = Field(default=None, ge=1)
    removal_grace_days: int = Field(default=7, ge=1)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class Notify(Section):
    """A destination outside Discord, reached through Apprise."""

    url: str = Field(repr=False)
    """$NAME stands for that environment variable."""
    server: Id | None = None
    channels: tuple[Annotated[str, BeforeValidator(_id_text)], ...] = ()
    """Ids or names of channels to include although they are not public."""
    alerts: bool = True
    digests: bool = True


class Models(Section):
    sentiment: LocalPath | None = None
    """A model folder to score with, instead of the shipped one."""
    embeddings: LocalPath | None = None
    """A folder with a sentence embedding model as ONNX, instead of the one from the model hub."""
    download: bool = True
    """Whether the embedding model may be fetched from the model hub."""


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must be a web address, such as http://localhost:11434/v1")
    return url


class Llm(Section):
    model: str = ""
    """Empty is off."""
    base_url: Annotated[str, AfterValidator(_web_address)] | None = None
    daily_tokens: int = Field(default=300_000, ge=0, le=10**12)
    batch: int = Field(default=4, ge=1, le=64)
    timeout_seconds: float = Field(default=30, gt=0, le=600)
    thinking_tokens: int = Field(default=0, ge=0, le=100_000)
    reasoning_effort: str | None = None
    limit_parameter: Literal["max_tokens", "max_completion_tokens"] | None = None

    @property
    def url(self) -> str:
        # OPENAI_BASE_URL says whose key OPENAI_API_KEY is, so ignoring it would send that key elsewhere.
        return self.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_openai(self) -> bool:
        return self.host.endswith(("openai.com", "openai.azure.com"))


def _hashtag(tag: str) -> str:
    if not re.fullmatch(r"#?[^\s#,/]+", tag):
        raise ValueError(f"{tag!r} is not one hashtag")
    return tag.removeprefix("#")


def _account(did: str) -> str:
    if not did.startswith("did:"):
        raise ValueError(f"give the DID of {did!r}, which starts with did:, since a handle can change")
    return did


def _socket_address(url: str) -> str:
    if not url.startswith(("ws://", "wss://")):
        raise ValueError("it must start with wss:// or ws://")
    return url


Keywords = tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...]
Hashtags = tuple[Annotated[str, AfterValidator(_hashtag)], ...]
SourceAddress = Annotated[str, AfterValidator(_web_address), Field(repr=False)]


class Source(Section):
    """A live source outside Discord. Its section's name is its channel's."""

    server: Id | None = None
    exclude: Keywords = ()


class Bluesky(Source):
    keywords: Keywords = ()
    hashtags: Hashtags = ()
    accounts: tuple[Annotated[str, AfterValidator(_account)], ...] = ()
    languages: tuple[Annotated[str, StringConstraints(to_lower=True, max_length=3)], ...] = ()
    url: Annotated[str, AfterValidator(_socket_address)] = (
        "wss://jetstream.us-east.bsky.network/xrpc/network.bsky.jetstream.subscribeEvents"
    )

    @model_validator(mode="after")
    def _follows_something(self) -> Self:
        if not (self.keywords or self.hashtags or self.accounts):
            raise ValueError("give it keywords, hashtags or accounts to follow")
        return self


class Mastodon(Source):
    url: SourceAddress
    hashtags: Hashtags = Field(min_length=1)
    token_variable: str | None = None
    poll_seconds: float = Field(default=60, ge=1)


class Feed(Source):
    url: SourceAddress
    keywords: Keywords = ()
    staff: bool = False
    poll_seconds: float = Field(default=300, ge=1)


class Config(Section):
    database: LocalPath = Field(default=Path("chatvane.db"), validate_default=True)
    key_file: LocalPath | None = None
    privacy_policy: Annotated[str, AfterValidator(_web_address)] | None = None
    defaults: Server = Server()
    """For every server, and for channels that belong to none."""
    servers: dict[Id, Server] = {}
    notify: dict[str, Notify] = {}
    bluesky: dict[str, Bluesky] = {}
    mastodon: dict[str, Mastodon] = {}
    feeds: dict[str, Feed] = {}
    models: Models = Models()
    llm: Llm = Llm()

    def database_key(self) -> str | None:
        if key := os.environ.get("CHATVANE_DB_KEY", "").strip():
            return key
        if self.key_file is None:
            return None
        try:
            key = self.key_file.read_text(encoding="utf-8-sig").strip()
        except (OSError, UnicodeError):
            key = ""
        if not key:
            raise ChatvaneError(
                f"There is no database key in {self.key_file}. Restore your copy of that file, "
                "or set CHATVANE_DB_KEY."
            )
        return key


def explain_invalid(error: ValidationError) -> str:
    """Each wrong key or value, and what would be right."""
    faults = []
    for fault in error.errors():
        key = ".".join(str(part) for part in fault["loc"] if part != "[key]")
        if fault["type"] == "extra_forbidden":
            faults.append(f"{key} is not a setting; remove it or check its spelling")
        elif fault["type"] == "string_pattern_mismatch":
            faults.append(f"{key} must be a Discord id (turn on Developer Mode, then right-click, Copy ID)")
        else:
            faults.append(f"{key}: {fault['msg'].removeprefix('Value error, ')}")
    return "; ".join(faults)


def load(path: Path | None) -> Config:
    """The named file, else config.toml if there is one, else the defaults."""
    if path is None and not DEFAULT_FILE.exists():
        return Config()
    path = path or DEFAULT_FILE
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Config.model_validate(settings, context=path.parent)
    except OSError as error:
        raise ChatvaneError(f"Can't read {path}: {error.strerror}. `chatvane init` writes one.") from error
    except UnicodeError as error:
        raise ChatvaneError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise ChatvaneError(f"{path} is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise ChatvaneError(f"In {path}, {explain_invalid(error)}.") from error
