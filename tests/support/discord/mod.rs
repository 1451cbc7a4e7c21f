//! A fake Discord on loopback: gateway, REST and CDN.
