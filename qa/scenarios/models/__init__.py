from qa.scenarios.models.runs import AgentUnderTest, Run, Trial
from qa.scenarios.models.scenario import Promotion, Scenario, ScenarioVersion, StateChange
