"""TLS 1.3 in which the listener's certificate is only a wrapper for its identity key."""

import datetime
import secrets
import ssl
import tempfile
from functools import cache
from pathlib import Path

from p2pspite.crypto.identity import Identity, is_sound_key
from p2pspite.storage.home import StorageError


def listening_context(identity: Identity) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0
    # ssl loads keys only from files. This one is encrypted, so even a crash leaves no secret.
    password = secrets.token_hex().encode()
    try:
        with tempfile.TemporaryDirectory(prefix="p2pspite-") as folder:
            path = Path(folder, "listener.pem")
            path.write_bytes(_certificate_and_key(identity, password))
            context.load_cert_chain(path, password=password)
    except OSError as error:
        raise StorageError(
            f"Cannot write a temporary file: {error.strerror or error}. "
            "Free some space, or set TMPDIR to a folder that you can write to."
        ) from error
    return context


@cache
def dialling_context() -> ssl.SSLContext:
    """TLS proves that the listener holds its certificate's key. The dialler judges that key."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def certified_key(certificate: bytes | None) -> bytes | None:
    """The identity key in a certificate, if it holds a sound one."""
    from cryptography import exceptions, x509
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        public = x509.load_der_x509_certificate(certificate or b"").public_key()
    except (ValueError, x509.InvalidVersion, exceptions.UnsupportedAlgorithm):
        return None
    if isinstance(public, Ed25519PublicKey) and is_sound_key(key := public.public_bytes_raw()):
        return key
    return None


def _certificate_and_key(identity: Identity, password: bytes) -> bytes:
    from cryptography import x509
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    private = Ed25519PrivateKey.from_private_bytes(identity.seed)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "p2pspite")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=private.public_key(),
        serial_number=1,
        not_valid_before=datetime.datetime(2000, 1, 1),
        not_valid_after=datetime.datetime(9999, 12, 31),
    ).sign(private, None)
    return certificate.public_bytes(serialization.Encoding.PEM) + private.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(password),
    )
