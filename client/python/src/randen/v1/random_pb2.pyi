from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Generator(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GENERATOR_UNSPECIFIED: _ClassVar[Generator]
    GENERATOR_RANDEN: _ClassVar[Generator]
    GENERATOR_TRIVIUM: _ClassVar[Generator]

class Mode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MODE_UNSPECIFIED: _ClassVar[Mode]
    MODE_FRESH: _ClassVar[Mode]
    MODE_SEEDED: _ClassVar[Mode]
    MODE_KEYED: _ClassVar[Mode]
GENERATOR_UNSPECIFIED: Generator
GENERATOR_RANDEN: Generator
GENERATOR_TRIVIUM: Generator
MODE_UNSPECIFIED: Mode
MODE_FRESH: Mode
MODE_SEEDED: Mode
MODE_KEYED: Mode

class Session(_message.Message):
    __slots__ = ("seed", "exported", "token", "key_id", "path", "draw", "generator", "version")
    SEED_FIELD_NUMBER: _ClassVar[int]
    EXPORTED_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    KEY_ID_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    DRAW_FIELD_NUMBER: _ClassVar[int]
    GENERATOR_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    seed: str
    exported: bytes
    token: str
    key_id: str
    path: _containers.RepeatedScalarFieldContainer[str]
    draw: int
    generator: Generator
    version: int
    def __init__(self, seed: _Optional[str] = ..., exported: _Optional[bytes] = ..., token: _Optional[str] = ..., key_id: _Optional[str] = ..., path: _Optional[_Iterable[str]] = ..., draw: _Optional[int] = ..., generator: _Optional[_Union[Generator, str]] = ..., version: _Optional[int] = ...) -> None: ...

class Packed(_message.Message):
    __slots__ = ("data", "width", "element")
    class Element(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ELEMENT_UNSPECIFIED: _ClassVar[Packed.Element]
        ELEMENT_INDEX: _ClassVar[Packed.Element]
        ELEMENT_INTEGER: _ClassVar[Packed.Element]
        ELEMENT_REAL: _ClassVar[Packed.Element]
    ELEMENT_UNSPECIFIED: Packed.Element
    ELEMENT_INDEX: Packed.Element
    ELEMENT_INTEGER: Packed.Element
    ELEMENT_REAL: Packed.Element
    DATA_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    width: int
    element: Packed.Element
    def __init__(self, data: _Optional[bytes] = ..., width: _Optional[int] = ..., element: _Optional[_Union[Packed.Element, str]] = ...) -> None: ...

class ErrorDetail(_message.Message):
    __slots__ = ("passed_limit",)
    PASSED_LIMIT_FIELD_NUMBER: _ClassVar[int]
    passed_limit: str
    def __init__(self, passed_limit: _Optional[str] = ...) -> None: ...

class GetBytesRequest(_message.Message):
    __slots__ = ("session", "size", "offset", "key_grade")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    KEY_GRADE_FIELD_NUMBER: _ClassVar[int]
    session: Session
    size: int
    offset: int
    key_grade: bool
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., size: _Optional[int] = ..., offset: _Optional[int] = ..., key_grade: _Optional[bool] = ...) -> None: ...

class GetBytesResponse(_message.Message):
    __slots__ = ("mode", "data")
    MODE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    data: bytes
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., data: _Optional[bytes] = ...) -> None: ...

class StreamBytesRequest(_message.Message):
    __slots__ = ("session", "size", "unbounded", "offset", "chunk_size")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    UNBOUNDED_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    CHUNK_SIZE_FIELD_NUMBER: _ClassVar[int]
    session: Session
    size: int
    unbounded: bool
    offset: int
    chunk_size: int
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., size: _Optional[int] = ..., unbounded: _Optional[bool] = ..., offset: _Optional[int] = ..., chunk_size: _Optional[int] = ...) -> None: ...

class StreamBytesResponse(_message.Message):
    __slots__ = ("mode", "data")
    MODE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    data: bytes
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., data: _Optional[bytes] = ...) -> None: ...

class ShuffleRequest(_message.Message):
    __slots__ = ("session", "size", "items", "offset", "count", "packed")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    session: Session
    size: int
    items: _containers.RepeatedScalarFieldContainer[bytes]
    offset: int
    count: int
    packed: bool
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., size: _Optional[int] = ..., items: _Optional[_Iterable[bytes]] = ..., offset: _Optional[int] = ..., count: _Optional[int] = ..., packed: _Optional[bool] = ...) -> None: ...

class ShuffleResponse(_message.Message):
    __slots__ = ("mode", "indices", "items", "packed")
    MODE_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    indices: _containers.RepeatedScalarFieldContainer[int]
    items: _containers.RepeatedScalarFieldContainer[bytes]
    packed: Packed
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., indices: _Optional[_Iterable[int]] = ..., items: _Optional[_Iterable[bytes]] = ..., packed: _Optional[_Union[Packed, _Mapping]] = ...) -> None: ...

class SampleRequest(_message.Message):
    __slots__ = ("session", "population", "items", "weights", "count", "with_replacement", "offset", "packed")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    POPULATION_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    WITH_REPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    session: Session
    population: int
    items: _containers.RepeatedScalarFieldContainer[bytes]
    weights: _containers.RepeatedScalarFieldContainer[float]
    count: int
    with_replacement: bool
    offset: int
    packed: bool
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., population: _Optional[int] = ..., items: _Optional[_Iterable[bytes]] = ..., weights: _Optional[_Iterable[float]] = ..., count: _Optional[int] = ..., with_replacement: _Optional[bool] = ..., offset: _Optional[int] = ..., packed: _Optional[bool] = ...) -> None: ...

class SampleResponse(_message.Message):
    __slots__ = ("mode", "indices", "items", "packed")
    MODE_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    indices: _containers.RepeatedScalarFieldContainer[int]
    items: _containers.RepeatedScalarFieldContainer[bytes]
    packed: Packed
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., indices: _Optional[_Iterable[int]] = ..., items: _Optional[_Iterable[bytes]] = ..., packed: _Optional[_Union[Packed, _Mapping]] = ...) -> None: ...

class GetNumbersRequest(_message.Message):
    __slots__ = ("session", "count", "offset", "integer", "uniform", "normal", "exponential", "bernoulli", "lognormal", "gamma", "beta", "student_t", "weibull", "pareto", "laplace", "gumbel", "triangular", "truncated_normal", "poisson", "binomial", "geometric", "negative_binomial", "hypergeometric", "zipf", "discrete_laplace", "discrete_gaussian", "dirichlet", "multinomial", "multivariate_normal", "packed", "single", "each", "units", "integer_units")
    class Integer(_message.Message):
        __slots__ = ("min", "max")
        MIN_FIELD_NUMBER: _ClassVar[int]
        MAX_FIELD_NUMBER: _ClassVar[int]
        min: int
        max: int
        def __init__(self, min: _Optional[int] = ..., max: _Optional[int] = ...) -> None: ...
    class Uniform(_message.Message):
        __slots__ = ("min", "max")
        MIN_FIELD_NUMBER: _ClassVar[int]
        MAX_FIELD_NUMBER: _ClassVar[int]
        min: float
        max: float
        def __init__(self, min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...
    class Normal(_message.Message):
        __slots__ = ("mean", "stddev")
        MEAN_FIELD_NUMBER: _ClassVar[int]
        STDDEV_FIELD_NUMBER: _ClassVar[int]
        mean: float
        stddev: float
        def __init__(self, mean: _Optional[float] = ..., stddev: _Optional[float] = ...) -> None: ...
    class Exponential(_message.Message):
        __slots__ = ("rate",)
        RATE_FIELD_NUMBER: _ClassVar[int]
        rate: float
        def __init__(self, rate: _Optional[float] = ...) -> None: ...
    class Bernoulli(_message.Message):
        __slots__ = ("p",)
        P_FIELD_NUMBER: _ClassVar[int]
        p: float
        def __init__(self, p: _Optional[float] = ...) -> None: ...
    class Lognormal(_message.Message):
        __slots__ = ("mu", "sigma")
        MU_FIELD_NUMBER: _ClassVar[int]
        SIGMA_FIELD_NUMBER: _ClassVar[int]
        mu: float
        sigma: float
        def __init__(self, mu: _Optional[float] = ..., sigma: _Optional[float] = ...) -> None: ...
    class Gamma(_message.Message):
        __slots__ = ("shape", "scale")
        SHAPE_FIELD_NUMBER: _ClassVar[int]
        SCALE_FIELD_NUMBER: _ClassVar[int]
        shape: float
        scale: float
        def __init__(self, shape: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...
    class Beta(_message.Message):
        __slots__ = ("alpha", "beta")
        ALPHA_FIELD_NUMBER: _ClassVar[int]
        BETA_FIELD_NUMBER: _ClassVar[int]
        alpha: float
        beta: float
        def __init__(self, alpha: _Optional[float] = ..., beta: _Optional[float] = ...) -> None: ...
    class StudentT(_message.Message):
        __slots__ = ("df",)
        DF_FIELD_NUMBER: _ClassVar[int]
        df: float
        def __init__(self, df: _Optional[float] = ...) -> None: ...
    class Weibull(_message.Message):
        __slots__ = ("shape", "scale")
        SHAPE_FIELD_NUMBER: _ClassVar[int]
        SCALE_FIELD_NUMBER: _ClassVar[int]
        shape: float
        scale: float
        def __init__(self, shape: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...
    class Pareto(_message.Message):
        __slots__ = ("shape", "scale")
        SHAPE_FIELD_NUMBER: _ClassVar[int]
        SCALE_FIELD_NUMBER: _ClassVar[int]
        shape: float
        scale: float
        def __init__(self, shape: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...
    class Laplace(_message.Message):
        __slots__ = ("location", "scale")
        LOCATION_FIELD_NUMBER: _ClassVar[int]
        SCALE_FIELD_NUMBER: _ClassVar[int]
        location: float
        scale: float
        def __init__(self, location: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...
    class Gumbel(_message.Message):
        __slots__ = ("location", "scale")
        LOCATION_FIELD_NUMBER: _ClassVar[int]
        SCALE_FIELD_NUMBER: _ClassVar[int]
        location: float
        scale: float
        def __init__(self, location: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...
    class Triangular(_message.Message):
        __slots__ = ("min", "mode", "max")
        MIN_FIELD_NUMBER: _ClassVar[int]
        MODE_FIELD_NUMBER: _ClassVar[int]
        MAX_FIELD_NUMBER: _ClassVar[int]
        min: float
        mode: float
        max: float
        def __init__(self, min: _Optional[float] = ..., mode: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...
    class TruncatedNormal(_message.Message):
        __slots__ = ("mean", "stddev", "min", "max")
        MEAN_FIELD_NUMBER: _ClassVar[int]
        STDDEV_FIELD_NUMBER: _ClassVar[int]
        MIN_FIELD_NUMBER: _ClassVar[int]
        MAX_FIELD_NUMBER: _ClassVar[int]
        mean: float
        stddev: float
        min: float
        max: float
        def __init__(self, mean: _Optional[float] = ..., stddev: _Optional[float] = ..., min: _Optional[float] = ..., max: _Optional[float] = ...) -> None: ...
    class Poisson(_message.Message):
        __slots__ = ("mean",)
        MEAN_FIELD_NUMBER: _ClassVar[int]
        mean: float
        def __init__(self, mean: _Optional[float] = ...) -> None: ...
    class Binomial(_message.Message):
        __slots__ = ("n", "p")
        N_FIELD_NUMBER: _ClassVar[int]
        P_FIELD_NUMBER: _ClassVar[int]
        n: int
        p: float
        def __init__(self, n: _Optional[int] = ..., p: _Optional[float] = ...) -> None: ...
    class Geometric(_message.Message):
        __slots__ = ("p",)
        P_FIELD_NUMBER: _ClassVar[int]
        p: float
        def __init__(self, p: _Optional[float] = ...) -> None: ...
    class NegativeBinomial(_message.Message):
        __slots__ = ("n", "p")
        N_FIELD_NUMBER: _ClassVar[int]
        P_FIELD_NUMBER: _ClassVar[int]
        n: float
        p: float
        def __init__(self, n: _Optional[float] = ..., p: _Optional[float] = ...) -> None: ...
    class Hypergeometric(_message.Message):
        __slots__ = ("good", "bad", "draws")
        GOOD_FIELD_NUMBER: _ClassVar[int]
        BAD_FIELD_NUMBER: _ClassVar[int]
        DRAWS_FIELD_NUMBER: _ClassVar[int]
        good: int
        bad: int
        draws: int
        def __init__(self, good: _Optional[int] = ..., bad: _Optional[int] = ..., draws: _Optional[int] = ...) -> None: ...
    class Zipf(_message.Message):
        __slots__ = ("exponent", "max")
        EXPONENT_FIELD_NUMBER: _ClassVar[int]
        MAX_FIELD_NUMBER: _ClassVar[int]
        exponent: float
        max: int
        def __init__(self, exponent: _Optional[float] = ..., max: _Optional[int] = ...) -> None: ...
    class DiscreteLaplace(_message.Message):
        __slots__ = ("scale",)
        SCALE_FIELD_NUMBER: _ClassVar[int]
        scale: float
        def __init__(self, scale: _Optional[float] = ...) -> None: ...
    class DiscreteGaussian(_message.Message):
        __slots__ = ("sigma",)
        SIGMA_FIELD_NUMBER: _ClassVar[int]
        sigma: float
        def __init__(self, sigma: _Optional[float] = ...) -> None: ...
    class Dirichlet(_message.Message):
        __slots__ = ("alpha",)
        ALPHA_FIELD_NUMBER: _ClassVar[int]
        alpha: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, alpha: _Optional[_Iterable[float]] = ...) -> None: ...
    class Multinomial(_message.Message):
        __slots__ = ("n", "p")
        N_FIELD_NUMBER: _ClassVar[int]
        P_FIELD_NUMBER: _ClassVar[int]
        n: int
        p: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, n: _Optional[int] = ..., p: _Optional[_Iterable[float]] = ...) -> None: ...
    class MultivariateNormal(_message.Message):
        __slots__ = ("mean", "covariance")
        MEAN_FIELD_NUMBER: _ClassVar[int]
        COVARIANCE_FIELD_NUMBER: _ClassVar[int]
        mean: _containers.RepeatedScalarFieldContainer[float]
        covariance: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, mean: _Optional[_Iterable[float]] = ..., covariance: _Optional[_Iterable[float]] = ...) -> None: ...
    class Column(_message.Message):
        __slots__ = ("parameter", "reals", "integers")
        PARAMETER_FIELD_NUMBER: _ClassVar[int]
        REALS_FIELD_NUMBER: _ClassVar[int]
        INTEGERS_FIELD_NUMBER: _ClassVar[int]
        parameter: str
        reals: _containers.RepeatedScalarFieldContainer[float]
        integers: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, parameter: _Optional[str] = ..., reals: _Optional[_Iterable[float]] = ..., integers: _Optional[_Iterable[int]] = ...) -> None: ...
    SESSION_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    UNIFORM_FIELD_NUMBER: _ClassVar[int]
    NORMAL_FIELD_NUMBER: _ClassVar[int]
    EXPONENTIAL_FIELD_NUMBER: _ClassVar[int]
    BERNOULLI_FIELD_NUMBER: _ClassVar[int]
    LOGNORMAL_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    BETA_FIELD_NUMBER: _ClassVar[int]
    STUDENT_T_FIELD_NUMBER: _ClassVar[int]
    WEIBULL_FIELD_NUMBER: _ClassVar[int]
    PARETO_FIELD_NUMBER: _ClassVar[int]
    LAPLACE_FIELD_NUMBER: _ClassVar[int]
    GUMBEL_FIELD_NUMBER: _ClassVar[int]
    TRIANGULAR_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_NORMAL_FIELD_NUMBER: _ClassVar[int]
    POISSON_FIELD_NUMBER: _ClassVar[int]
    BINOMIAL_FIELD_NUMBER: _ClassVar[int]
    GEOMETRIC_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_BINOMIAL_FIELD_NUMBER: _ClassVar[int]
    HYPERGEOMETRIC_FIELD_NUMBER: _ClassVar[int]
    ZIPF_FIELD_NUMBER: _ClassVar[int]
    DISCRETE_LAPLACE_FIELD_NUMBER: _ClassVar[int]
    DISCRETE_GAUSSIAN_FIELD_NUMBER: _ClassVar[int]
    DIRICHLET_FIELD_NUMBER: _ClassVar[int]
    MULTINOMIAL_FIELD_NUMBER: _ClassVar[int]
    MULTIVARIATE_NORMAL_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    SINGLE_FIELD_NUMBER: _ClassVar[int]
    EACH_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    INTEGER_UNITS_FIELD_NUMBER: _ClassVar[int]
    session: Session
    count: int
    offset: int
    integer: GetNumbersRequest.Integer
    uniform: GetNumbersRequest.Uniform
    normal: GetNumbersRequest.Normal
    exponential: GetNumbersRequest.Exponential
    bernoulli: GetNumbersRequest.Bernoulli
    lognormal: GetNumbersRequest.Lognormal
    gamma: GetNumbersRequest.Gamma
    beta: GetNumbersRequest.Beta
    student_t: GetNumbersRequest.StudentT
    weibull: GetNumbersRequest.Weibull
    pareto: GetNumbersRequest.Pareto
    laplace: GetNumbersRequest.Laplace
    gumbel: GetNumbersRequest.Gumbel
    triangular: GetNumbersRequest.Triangular
    truncated_normal: GetNumbersRequest.TruncatedNormal
    poisson: GetNumbersRequest.Poisson
    binomial: GetNumbersRequest.Binomial
    geometric: GetNumbersRequest.Geometric
    negative_binomial: GetNumbersRequest.NegativeBinomial
    hypergeometric: GetNumbersRequest.Hypergeometric
    zipf: GetNumbersRequest.Zipf
    discrete_laplace: GetNumbersRequest.DiscreteLaplace
    discrete_gaussian: GetNumbersRequest.DiscreteGaussian
    dirichlet: GetNumbersRequest.Dirichlet
    multinomial: GetNumbersRequest.Multinomial
    multivariate_normal: GetNumbersRequest.MultivariateNormal
    packed: bool
    single: bool
    each: _containers.RepeatedCompositeFieldContainer[GetNumbersRequest.Column]
    units: _containers.RepeatedScalarFieldContainer[str]
    integer_units: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., count: _Optional[int] = ..., offset: _Optional[int] = ..., integer: _Optional[_Union[GetNumbersRequest.Integer, _Mapping]] = ..., uniform: _Optional[_Union[GetNumbersRequest.Uniform, _Mapping]] = ..., normal: _Optional[_Union[GetNumbersRequest.Normal, _Mapping]] = ..., exponential: _Optional[_Union[GetNumbersRequest.Exponential, _Mapping]] = ..., bernoulli: _Optional[_Union[GetNumbersRequest.Bernoulli, _Mapping]] = ..., lognormal: _Optional[_Union[GetNumbersRequest.Lognormal, _Mapping]] = ..., gamma: _Optional[_Union[GetNumbersRequest.Gamma, _Mapping]] = ..., beta: _Optional[_Union[GetNumbersRequest.Beta, _Mapping]] = ..., student_t: _Optional[_Union[GetNumbersRequest.StudentT, _Mapping]] = ..., weibull: _Optional[_Union[GetNumbersRequest.Weibull, _Mapping]] = ..., pareto: _Optional[_Union[GetNumbersRequest.Pareto, _Mapping]] = ..., laplace: _Optional[_Union[GetNumbersRequest.Laplace, _Mapping]] = ..., gumbel: _Optional[_Union[GetNumbersRequest.Gumbel, _Mapping]] = ..., triangular: _Optional[_Union[GetNumbersRequest.Triangular, _Mapping]] = ..., truncated_normal: _Optional[_Union[GetNumbersRequest.TruncatedNormal, _Mapping]] = ..., poisson: _Optional[_Union[GetNumbersRequest.Poisson, _Mapping]] = ..., binomial: _Optional[_Union[GetNumbersRequest.Binomial, _Mapping]] = ..., geometric: _Optional[_Union[GetNumbersRequest.Geometric, _Mapping]] = ..., negative_binomial: _Optional[_Union[GetNumbersRequest.NegativeBinomial, _Mapping]] = ..., hypergeometric: _Optional[_Union[GetNumbersRequest.Hypergeometric, _Mapping]] = ..., zipf: _Optional[_Union[GetNumbersRequest.Zipf, _Mapping]] = ..., discrete_laplace: _Optional[_Union[GetNumbersRequest.DiscreteLaplace, _Mapping]] = ..., discrete_gaussian: _Optional[_Union[GetNumbersRequest.DiscreteGaussian, _Mapping]] = ..., dirichlet: _Optional[_Union[GetNumbersRequest.Dirichlet, _Mapping]] = ..., multinomial: _Optional[_Union[GetNumbersRequest.Multinomial, _Mapping]] = ..., multivariate_normal: _Optional[_Union[GetNumbersRequest.MultivariateNormal, _Mapping]] = ..., packed: _Optional[bool] = ..., single: _Optional[bool] = ..., each: _Optional[_Iterable[_Union[GetNumbersRequest.Column, _Mapping]]] = ..., units: _Optional[_Iterable[str]] = ..., integer_units: _Optional[_Iterable[int]] = ...) -> None: ...

class GetNumbersResponse(_message.Message):
    __slots__ = ("mode", "integers", "reals", "packed", "dimension")
    MODE_FIELD_NUMBER: _ClassVar[int]
    INTEGERS_FIELD_NUMBER: _ClassVar[int]
    REALS_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    DIMENSION_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    integers: _containers.RepeatedScalarFieldContainer[int]
    reals: _containers.RepeatedScalarFieldContainer[float]
    packed: Packed
    dimension: int
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., integers: _Optional[_Iterable[int]] = ..., reals: _Optional[_Iterable[float]] = ..., packed: _Optional[_Union[Packed, _Mapping]] = ..., dimension: _Optional[int] = ...) -> None: ...

class GetTokensRequest(_message.Message):
    __slots__ = ("session", "count", "text", "uuid", "offset")
    class Text(_message.Message):
        __slots__ = ("length", "alphabet", "symbols")
        LENGTH_FIELD_NUMBER: _ClassVar[int]
        ALPHABET_FIELD_NUMBER: _ClassVar[int]
        SYMBOLS_FIELD_NUMBER: _ClassVar[int]
        length: int
        alphabet: str
        symbols: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, length: _Optional[int] = ..., alphabet: _Optional[str] = ..., symbols: _Optional[_Iterable[str]] = ...) -> None: ...
    class Uuid(_message.Message):
        __slots__ = ()
        def __init__(self) -> None: ...
    SESSION_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    UUID_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    session: Session
    count: int
    text: GetTokensRequest.Text
    uuid: GetTokensRequest.Uuid
    offset: int
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., count: _Optional[int] = ..., text: _Optional[_Union[GetTokensRequest.Text, _Mapping]] = ..., uuid: _Optional[_Union[GetTokensRequest.Uuid, _Mapping]] = ..., offset: _Optional[int] = ...) -> None: ...

class GetTokensResponse(_message.Message):
    __slots__ = ("mode", "tokens")
    MODE_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    tokens: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., tokens: _Optional[_Iterable[str]] = ...) -> None: ...

class PermuteRequest(_message.Message):
    __slots__ = ("session", "size", "offset", "count", "packed")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    session: Session
    size: int
    offset: int
    count: int
    packed: bool
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., size: _Optional[int] = ..., offset: _Optional[int] = ..., count: _Optional[int] = ..., packed: _Optional[bool] = ...) -> None: ...

class PermuteResponse(_message.Message):
    __slots__ = ("mode", "indices", "packed")
    MODE_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    indices: _containers.RepeatedScalarFieldContainer[int]
    packed: Packed
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., indices: _Optional[_Iterable[int]] = ..., packed: _Optional[_Union[Packed, _Mapping]] = ...) -> None: ...

class AssignRequest(_message.Message):
    __slots__ = ("session", "units", "arms", "packed")
    class Range(_message.Message):
        __slots__ = ("to",)
        FROM_FIELD_NUMBER: _ClassVar[int]
        TO_FIELD_NUMBER: _ClassVar[int]
        to: float
        def __init__(self, to: _Optional[float] = ..., **kwargs) -> None: ...
    class Arm(_message.Message):
        __slots__ = ("name", "weight", "range")
        NAME_FIELD_NUMBER: _ClassVar[int]
        WEIGHT_FIELD_NUMBER: _ClassVar[int]
        RANGE_FIELD_NUMBER: _ClassVar[int]
        name: str
        weight: float
        range: AssignRequest.Range
        def __init__(self, name: _Optional[str] = ..., weight: _Optional[float] = ..., range: _Optional[_Union[AssignRequest.Range, _Mapping]] = ...) -> None: ...
    SESSION_FIELD_NUMBER: _ClassVar[int]
    UNITS_FIELD_NUMBER: _ClassVar[int]
    ARMS_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    session: Session
    units: _containers.RepeatedScalarFieldContainer[str]
    arms: _containers.RepeatedCompositeFieldContainer[AssignRequest.Arm]
    packed: bool
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., units: _Optional[_Iterable[str]] = ..., arms: _Optional[_Iterable[_Union[AssignRequest.Arm, _Mapping]]] = ..., packed: _Optional[bool] = ...) -> None: ...

class AssignResponse(_message.Message):
    __slots__ = ("mode", "indices", "packed")
    MODE_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    indices: _containers.RepeatedScalarFieldContainer[int]
    packed: Packed
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., indices: _Optional[_Iterable[int]] = ..., packed: _Optional[_Union[Packed, _Mapping]] = ...) -> None: ...

class BatchRequest(_message.Message):
    __slots__ = ("draws",)
    class Draw(_message.Message):
        __slots__ = ("get_bytes", "shuffle", "sample", "get_numbers", "get_tokens", "permute", "assign")
        GET_BYTES_FIELD_NUMBER: _ClassVar[int]
        SHUFFLE_FIELD_NUMBER: _ClassVar[int]
        SAMPLE_FIELD_NUMBER: _ClassVar[int]
        GET_NUMBERS_FIELD_NUMBER: _ClassVar[int]
        GET_TOKENS_FIELD_NUMBER: _ClassVar[int]
        PERMUTE_FIELD_NUMBER: _ClassVar[int]
        ASSIGN_FIELD_NUMBER: _ClassVar[int]
        get_bytes: GetBytesRequest
        shuffle: ShuffleRequest
        sample: SampleRequest
        get_numbers: GetNumbersRequest
        get_tokens: GetTokensRequest
        permute: PermuteRequest
        assign: AssignRequest
        def __init__(self, get_bytes: _Optional[_Union[GetBytesRequest, _Mapping]] = ..., shuffle: _Optional[_Union[ShuffleRequest, _Mapping]] = ..., sample: _Optional[_Union[SampleRequest, _Mapping]] = ..., get_numbers: _Optional[_Union[GetNumbersRequest, _Mapping]] = ..., get_tokens: _Optional[_Union[GetTokensRequest, _Mapping]] = ..., permute: _Optional[_Union[PermuteRequest, _Mapping]] = ..., assign: _Optional[_Union[AssignRequest, _Mapping]] = ...) -> None: ...
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    draws: _containers.RepeatedCompositeFieldContainer[BatchRequest.Draw]
    def __init__(self, draws: _Optional[_Iterable[_Union[BatchRequest.Draw, _Mapping]]] = ...) -> None: ...

class BatchResponse(_message.Message):
    __slots__ = ("results",)
    class Error(_message.Message):
        __slots__ = ("code", "message", "detail")
        CODE_FIELD_NUMBER: _ClassVar[int]
        MESSAGE_FIELD_NUMBER: _ClassVar[int]
        DETAIL_FIELD_NUMBER: _ClassVar[int]
        code: int
        message: str
        detail: ErrorDetail
        def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ..., detail: _Optional[_Union[ErrorDetail, _Mapping]] = ...) -> None: ...
    class Result(_message.Message):
        __slots__ = ("get_bytes", "shuffle", "sample", "get_numbers", "get_tokens", "permute", "assign", "error")
        GET_BYTES_FIELD_NUMBER: _ClassVar[int]
        SHUFFLE_FIELD_NUMBER: _ClassVar[int]
        SAMPLE_FIELD_NUMBER: _ClassVar[int]
        GET_NUMBERS_FIELD_NUMBER: _ClassVar[int]
        GET_TOKENS_FIELD_NUMBER: _ClassVar[int]
        PERMUTE_FIELD_NUMBER: _ClassVar[int]
        ASSIGN_FIELD_NUMBER: _ClassVar[int]
        ERROR_FIELD_NUMBER: _ClassVar[int]
        get_bytes: GetBytesResponse
        shuffle: ShuffleResponse
        sample: SampleResponse
        get_numbers: GetNumbersResponse
        get_tokens: GetTokensResponse
        permute: PermuteResponse
        assign: AssignResponse
        error: BatchResponse.Error
        def __init__(self, get_bytes: _Optional[_Union[GetBytesResponse, _Mapping]] = ..., shuffle: _Optional[_Union[ShuffleResponse, _Mapping]] = ..., sample: _Optional[_Union[SampleResponse, _Mapping]] = ..., get_numbers: _Optional[_Union[GetNumbersResponse, _Mapping]] = ..., get_tokens: _Optional[_Union[GetTokensResponse, _Mapping]] = ..., permute: _Optional[_Union[PermuteResponse, _Mapping]] = ..., assign: _Optional[_Union[AssignResponse, _Mapping]] = ..., error: _Optional[_Union[BatchResponse.Error, _Mapping]] = ...) -> None: ...
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[BatchResponse.Result]
    def __init__(self, results: _Optional[_Iterable[_Union[BatchResponse.Result, _Mapping]]] = ...) -> None: ...

class StreamDrawRequest(_message.Message):
    __slots__ = ("draw",)
    DRAW_FIELD_NUMBER: _ClassVar[int]
    draw: BatchRequest.Draw
    def __init__(self, draw: _Optional[_Union[BatchRequest.Draw, _Mapping]] = ...) -> None: ...

class StreamDrawResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: BatchResponse.Result
    def __init__(self, result: _Optional[_Union[BatchResponse.Result, _Mapping]] = ...) -> None: ...

class OpenSessionRequest(_message.Message):
    __slots__ = ("seed_only",)
    SEED_ONLY_FIELD_NUMBER: _ClassVar[int]
    seed_only: bool
    def __init__(self, seed_only: _Optional[bool] = ...) -> None: ...

class OpenSessionResponse(_message.Message):
    __slots__ = ("session", "token")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    session: Session
    token: str
    def __init__(self, session: _Optional[_Union[Session, _Mapping]] = ..., token: _Optional[str] = ...) -> None: ...

class GetInfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetInfoResponse(_message.Message):
    __slots__ = ("version", "kernel", "current_key_id", "key_ids", "limits", "caller")
    class Limits(_message.Message):
        __slots__ = ("max_bytes", "max_items", "max_request_bytes", "max_reply_bytes", "max_batch_draws", "max_work")
        MAX_BYTES_FIELD_NUMBER: _ClassVar[int]
        MAX_ITEMS_FIELD_NUMBER: _ClassVar[int]
        MAX_REQUEST_BYTES_FIELD_NUMBER: _ClassVar[int]
        MAX_REPLY_BYTES_FIELD_NUMBER: _ClassVar[int]
        MAX_BATCH_DRAWS_FIELD_NUMBER: _ClassVar[int]
        MAX_WORK_FIELD_NUMBER: _ClassVar[int]
        max_bytes: int
        max_items: int
        max_request_bytes: int
        max_reply_bytes: int
        max_batch_draws: int
        max_work: int
        def __init__(self, max_bytes: _Optional[int] = ..., max_items: _Optional[int] = ..., max_request_bytes: _Optional[int] = ..., max_reply_bytes: _Optional[int] = ..., max_batch_draws: _Optional[int] = ..., max_work: _Optional[int] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    CURRENT_KEY_ID_FIELD_NUMBER: _ClassVar[int]
    KEY_IDS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    CALLER_FIELD_NUMBER: _ClassVar[int]
    version: str
    kernel: str
    current_key_id: str
    key_ids: _containers.RepeatedScalarFieldContainer[str]
    limits: GetInfoResponse.Limits
    caller: str
    def __init__(self, version: _Optional[str] = ..., kernel: _Optional[str] = ..., current_key_id: _Optional[str] = ..., key_ids: _Optional[_Iterable[str]] = ..., limits: _Optional[_Union[GetInfoResponse.Limits, _Mapping]] = ..., caller: _Optional[str] = ...) -> None: ...
