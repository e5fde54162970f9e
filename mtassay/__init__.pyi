# The names that __init__.py exports lazily, for type checkers and editors.
from mtassay.api import InputError as InputError
from mtassay.api import MissingDataError as MissingDataError
from mtassay.api import MTAssayError as MTAssayError
from mtassay.api import ServiceError as ServiceError
from mtassay.api import StorageError as StorageError
from mtassay.api import Workspace as Workspace
from mtassay.api import compare_systems as compare_systems
from mtassay.api import open_workspace as open_workspace
from mtassay.api import score_corpus as score_corpus
