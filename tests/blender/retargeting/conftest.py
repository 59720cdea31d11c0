import pytest
import stage
from stage import LIMBS


@pytest.fixture
def source():
    return stage.walker()


@pytest.fixture
def clean(source):
    return stage.track(stage.retarget(source, stage.character("Clean")), LIMBS)
