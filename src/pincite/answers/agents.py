"""An agent names the settings that an answer is made with."""

from dataclasses import dataclass
from uuid import UUID

from pincite.errors import NotFound
from pincite.search.searcher import RERANKED


@dataclass(frozen=True)
class Agent:
    id: UUID
    top_k: int  # passages retrieved


DEFAULT_AGENT = Agent(UUID("7d1c0b5e-3f6a-4c2d-9b8e-51a4e0c7f2d3"), top_k=RERANKED)


def find_agent(agent_id: UUID | None) -> Agent:
    if agent_id not in (None, DEFAULT_AGENT.id):
        raise NotFound(f"There is no agent with the id {agent_id}. Leave it out for the default.")
    return DEFAULT_AGENT
