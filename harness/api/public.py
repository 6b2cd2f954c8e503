"""What `harness` exports."""

from harness.api.building import Interrupted as Interrupted
from harness.api.flakes import Flakes as Flakes
from harness.api.mutating import Mutated as Mutated
from harness.api.nightly import Night as Night
from harness.api.workspace import Workspace as Workspace
from harness.errors import HarnessError as HarnessError
from harness.errors import HostError as HostError
from harness.errors import InputError as InputError
from harness.errors import PortError as PortError
from harness.logs.findings import Diff as Diff
from harness.logs.findings import Finding as Finding
from harness.logs.model import Explanation as Explanation
from harness.maintain.reproducing.reproduce import Reproduction as Reproduction
from harness.phases.progress import Observer as Observer
from harness.runs.forecast import Forecast as Forecast
from harness.runs.history.query import Histories as Histories
from harness.runs.lookup.listing import KeptRun as KeptRun
from harness.runs.shrink.result import Shrunk as Shrunk
from harness.store.bisect_record import Bisection as Bisection
from harness.store.publish_record import CheckedPackage as CheckedPackage
from harness.store.publish_record import Publication as Publication
from harness.store.records import PortRecord as PortRecord
from harness.store.records import RunRecord as RunRecord
from harness.store.records import TestRecord as TestRecord
